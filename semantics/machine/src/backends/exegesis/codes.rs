//! The kinds of mistake in performance counters.

evaluate::declare_codes! {
    BAD_COUNTER = Error "bad-pfm-counter"
        "A performance counter has no name or resource, or its resource is counted twice.";
}
