//! The target model.
