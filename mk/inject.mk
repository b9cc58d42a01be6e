# The objects that hold another file (worker/embed.h). The assembler finds an injected library through -I$(BUILD).
$(BUILD)/worker/runner/witness.o: $(BUILD)/inject/watch.so
$(BUILD)/local/team.o: deploy/capture.sh
$(BUILD)/worker/project/observation.o: $(BUILD)/inject/observer.so
$(BUILD)/inject/observer.so: worker/model/tools/tool.h
$(BUILD)/worker/port/textures.o: worker/port/texture_binding.cuh.txt worker/port/typed_texture.cuh.txt
$(BUILD)/worker/port/shims.o: worker/port/sample_helpers.h.txt worker/port/cudnn_algorithms.h.txt
