pub(super) fn check(_: &evaluate::World) -> Vec<crate::Finding> {
    Vec::new()
}
