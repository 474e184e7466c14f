package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.Syntax.Folding;
import io.shardjdbc.internal.dialect.Syntax.NullOrder;

/** How each database reads SQL with no setting changed, for tests that have no server to ask. */
public final class Syntaxes {
    private Syntaxes() {}

    public static Syntax defaults(Dialect dialect) {
        return switch (dialect) {
            case MYSQL -> mySql(dialect, 80400);
            case MARIADB -> mySql(dialect, 101100);
            case POSTGRESQL -> standard(dialect, Folding.LOWER, NullOrder.HIGH);
            case H2 -> standard(dialect, Folding.UPPER, NullOrder.LOW);
        };
    }

    private static Syntax mySql(Dialect dialect, int version) {
        return new Syntax(dialect, version, Folding.NONE, false, true, true, false, false, true, false, NullOrder.LOW);
    }

    private static Syntax standard(Dialect dialect, Folding folding, NullOrder nulls) {
        return new Syntax(dialect, 0, folding, false, false, false, true, true, false, false, nulls);
    }
}
