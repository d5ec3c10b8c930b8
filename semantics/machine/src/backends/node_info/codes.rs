//! The kinds of mistake in the descriptions of selection nodes.

evaluate::declare_codes! {
    BAD_NODE_INFO = Error "bad-node-description"
        "An `SDNode` has a property that LLVM does not know, or `TSFlags` that are not all set.";
}
