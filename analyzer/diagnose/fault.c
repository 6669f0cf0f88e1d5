#include "diagnose/fault.h"

#include "diagnose/gaps.h"
#include "diagnose/stack.h"
#include "knowledge/exceptions.h"
#include "sass/print.h"

void explain_fault(struct scene *scene, const struct incident *incident, struct finding *finding) {
    const struct exception *exception = exception_with_code(incident->exception);
    struct stack stack = read_stack(
        scene, incident->witness_count ? &incident->witnesses[0].lane : NULL, incident->pc.value);
    if (incident->is_error_pc || incident->kind == INCIDENT_STANDING)
        describe_stack(scene, &stack, finding);
    finding->class = incident->kind == INCIDENT_TRAP       ? CLASS_TRAP
                     : incident->kind == INCIDENT_STANDING ? CLASS_NO_EXCEPTION
                     : exception                           ? exception->class
                                                           : CLASS_LAUNCH_FAILURE;
    finding->summary = exception ? arena_format(scene->arena, "a thread %s", exception->what)
                                 : class_title(finding->class);
    add_gap_hints(scene, 0, finding);
}
