/* Which writer takes a Change, and to which commands it reaches. */
#include "worker/buildsys/commands/site.h"

static gboolean (*const writers[])(const Site *site, const Change *change) = {
    [CHANGE_RELOCATABLE] = write_setting,
    [CHANGE_PIC] = write_setting,
    [CHANGE_DEVICE_LTO] = write_setting,
    [CHANGE_COMPILE_AS_CUDA] = write_cuda_compile,
    [CHANGE_ADD_ARCH] = write_arch,
    [CHANGE_DROP_ARCH] = write_arch,
    [CHANGE_ADD_FLAG] = write_added_flag,
    [CHANGE_REMOVE_FLAG] = write_changed_flag,
    [CHANGE_REPLACE_FLAG] = write_changed_flag,
    [CHANGE_FORWARD_FLAGS] = write_forwarded_flags,
    [CHANGE_ADD_INPUT] = write_added_input,
    [CHANGE_ADD_SOURCE] = write_added_source,
    [CHANGE_ADD_LIBRARY] = write_added_library,
    [CHANGE_REMOVE_INPUT] = write_removed_input,
    [CHANGE_REPLACE_INPUT] = write_replaced_input,
    [CHANGE_MOVE_INPUT] = write_moved_input,
    [CHANGE_LINK_DRIVER] = write_link_driver,
    [CHANGE_DEVICE_LINK] = write_device_link,
    [CHANGE_MAKE_STATIC] = write_static_library,
    [CHANGE_ADD_STEP] = write_added_step,
    [CHANGE_MAKE_FOLDER] = write_made_folder,
};

/* The build stopped at the first command with such a fault; those that it never reached have it too. */
static gboolean reaches_further(const Writer *writer, const Change *change)
{
    gboolean mends_flag = change->kind == CHANGE_REMOVE_FLAG || change->kind == CHANGE_REPLACE_FLAG;
    return change->kind == CHANGE_DROP_ARCH || change->kind == CHANGE_FORWARD_FLAGS ||
           (mends_flag && writer->remedy->cause == CAUSE_BAD_FLAG);
}

static gboolean is_concerned(const Change *change, const Command *command, const Command *other)
{
    if (command)
        return other->tool == command->tool;
    /* Clang links device code only when it is told that the code is relocatable. */
    if (change->kind == CHANGE_RELOCATABLE && other->tool == TOOL_CLANG && other->links)
        return TRUE;
    return (other->compiles && other->cuda) || (change->kind != CHANGE_RELOCATABLE && other->device_links);
}

gboolean commands_write(const Writer *writer, const Change *change, const Command *command)
{
    if (change->kind >= G_N_ELEMENTS(writers))
        return FALSE;
    const Site *site = site_find(writer, command);
    gboolean written = site && writers[change->kind](site, change);
    if (command && !(command == change->commands->pdata[0] && reaches_further(writer, change)))
        return written;
    const GPtrArray *sites = sites_all(writer);
    EACH (const Site, other, sites)
        if (is_concerned(change, command, other->command))
            written |= writers[change->kind](other, change);
    return written;
}
