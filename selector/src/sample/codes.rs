//! What can be wrong with a sample.

evaluate::declare_codes! {
    INVALID = Error "invalid-sample"
        "A sample, or a `@subtarget` or `@assume` line, cannot be understood.";
    MISMATCH = Error "sample-mismatch"
        "A sample selects another instruction than the one after its `=>`.";
    UNDECIDED = Warning "sample-undecided"
        "Whether a sample selects the instruction after its `=>` hangs on undecided C++.";
    SUSPICIOUS = Warning "suspicious-sample"
        "A directive or assumption looks misspelled, or a node of a sample breaks its type profile.";
}
