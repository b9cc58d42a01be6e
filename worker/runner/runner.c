#include "worker/runner/runner.h"

const RecordType run_result_type =
    RECORD_TYPE(RunResult, FIELD(RunResult, status, NUMBER, NULL), FIELD(RunResult, timed_out, FLAG, NULL),
                FIELD(RunResult, limit, TEXT, NULL), FIELD(RunResult, output_path, TEXT, NULL),
                FIELD(RunResult, milliseconds, NUMBER, NULL), FIELD(RunResult, gpu_run, RECORD, &gpu_run_type),
                FIELD(RunResult, outcome, ENUM, outcome_names), FIELD(RunResult, beside, RECORD, &run_result_type));
