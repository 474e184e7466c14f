package io.shardjdbc.it.random;

/** An expression's text and type. */
record Expr(String sql, Type type) {}
