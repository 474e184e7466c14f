package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes statements obey their tables' row policies. Thread-safe. */
public final class RowPolicies {
    private final Catalog catalog;
    private final List<TableLayout> governed;

    public RowPolicies(Catalog catalog) {
        this.catalog = catalog;
        this.governed = catalog.layout().tables().stream()
                .filter(table -> Policy.isSetIn(table.config()))
                .toList();
    }

    /**
     * The statement to plan instead, with the same parameters, labels and hints; the same object if no policy touches it.
     * The answer holds until the catalog's version changes, and must not be rewritten again.
     */
    public Tokens apply(Tokens tokens, boolean withDeleted, NodeAccess access) throws SQLException {
        TableLayout named = governed.isEmpty() ? null : firstGoverned(tokens);
        if (named == null || !tokens.parsed().isQueryOrWrite()) {
            return tokens;
        }
        try {
            String sql = new PolicyRewrite(tokens, new Edits(tokens), withDeleted, catalog, access).text();
            return sql.equals(tokens.sql()) ? tokens : Tokens.of(sql, tokens.syntax());
        } catch (UnreadableException e) {
            throw Errors.refused("Cannot apply the row policies of " + named.name()
                    + ", since the statement is not understood " + e.getMessage() + ". Write it in a plainer form.");
        }
    }

    private @Nullable TableLayout firstGoverned(Tokens tokens) {
        return tokens.parsed()
                .names()
                .map(catalog.layout()::configured)
                .filter(table -> table != null && Policy.isSetIn(table.config()))
                .findFirst()
                .orElse(null);
    }

    /** The error to show for one from a node: a guard's failure becomes 23514, and any other stays as it is. */
    public SQLException explain(SQLException error) {
        String message = String.valueOf(error.getMessage());
        for (TableLayout table : governed) {
            for (Violation violation : Violation.values()) {
                if (violation.caused(error.getSQLState(), message, table)) {
                    SQLException meant = Errors.forbidden(violation.describe(table));
                    return error instanceof BatchUpdateException batch
                            ? new BatchUpdateException(
                                    meant.getMessage(), meant.getSQLState(), 0, batch.getLargeUpdateCounts(), meant)
                            : meant;
                }
            }
        }
        return error;
    }
}
