//! Navigation between TableGen and C++.
