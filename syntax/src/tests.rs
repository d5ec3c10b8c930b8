//! Tests of the lexer and parser, through text.
