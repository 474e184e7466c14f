package io.shardjdbc.it.random;

import java.util.List;
import java.util.stream.IntStream;

/** A query's text, the types of its columns, and whether it fixes the order of its rows. */
record Query(String sql, List<Type> types, boolean ordered) {

    static String label(int index) {
        return "v" + (index + 1);
    }

    List<Expr> columns() {
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Expr(label(i), types.get(i)))
                .toList();
    }
}
