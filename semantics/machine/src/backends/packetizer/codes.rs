//! The kinds of mistake in the packetizer's resources.

evaluate::declare_codes! {
    TOO_MANY_UNITS = Warning "too-many-functional-units"
        "An itinerary has more functional units than the 64 bits that stand for them.";
}
