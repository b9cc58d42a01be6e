#include <signal.h>
#include <stdio.h>

#include "server/commands.h"

int main(int argc, char **argv)
{
    const Settings *settings = NULL;
    g_autoptr(GError) error = NULL;
    OptionsResult result = settings_parse(&settings, &argc, &argv, &error);
    if (result == OPTIONS_ANSWERED)
        return 0;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!error && commands_run(settings, argv + 1, &error))
        return 0;
    fprintf(stderr, "culprit-server: %s\n", error->message);
    return g_error_matches(error, CULPRIT_ERROR, CULPRIT_ERROR_INVALID) ? 2 : 1;
}
