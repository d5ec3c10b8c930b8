//! The kinds of mistake in scheduling models.

evaluate::declare_codes! {
    NO_MODEL = Error "no-sched-model"
        "A scheduling record has no `SchedModel`, or one that no processor uses.";
    INCOMPLETE_MODEL = Error "incomplete-sched-model"
        "A model with `CompleteModel` says nothing about an instruction.";
    BAD_INSTRUCTION_SET = Error "bad-instruction-set"
        "The instructions of an `InstRW` are malformed, or there are none.";
    DEAD_REGEX = Error "dead-instregex"
        "A regular expression in `instregex` is malformed or matches no instruction.";
    OVERLAP = Error "sched-overlap"
        "One model schedules an instruction, itinerary class, read or write twice.";
    MISSING_RESOURCES = Error "missing-sched-resources"
        "A model has no `WriteRes` or `ReadAdvance` for a write or read that is in use.";
    BAD_RESOURCE = Error "bad-sched-resource"
        "A processor resource, group, register file or queue does not fit its model.";
    BAD_CYCLES = Error "bad-resource-cycles"
        "`AcquireAtCycles` and `ReleaseAtCycles` do not fit the resources or each other.";
    BAD_ALIAS = Error "bad-sched-alias"
        "A `SchedAlias` mixes a read and a write, or is about another alias.";
    BAD_VARIANT = Error "bad-sched-variant"
        "A variant or sequence stands for nothing, for itself, or for too much.";
    UNUSED_WRITE = Error "unused-valid-write"
        "A read advance lists a write that no instruction has.";
    BAD_PREDICATE = Error "bad-instruction-predicate"
        "A predicate on instructions is of no known kind, is empty, or is declared twice.";
}
