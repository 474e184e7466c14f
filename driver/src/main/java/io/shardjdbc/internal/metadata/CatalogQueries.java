package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.metadata.PostgresViews;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import io.shardjdbc.internal.sql.ddl.ShowForm;
import io.shardjdbc.internal.sql.session.LeftoverState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Answers SHOW, DESCRIBE and queries on the system catalog as the logical database would. Thread-safe. */
public final class CatalogQueries {

    private static final String[] WRITES = {"INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE"};

    private final Catalog catalog;
    private final Node defaultNode;
    private volatile @Nullable PostgresViews views;

    public CatalogQueries(Catalog catalog) {
        this.catalog = catalog;
        this.defaultNode = catalog.layout().defaultNode();
    }

    /** Whether the statement does nothing but read the catalog, so that {@link #execute} can answer it. */
    public boolean handles(Tokens tokens) throws SQLException {
        if (ShowForm.of(tokens) != null) {
            return true;
        }
        return tokens.parsed().mayBeQuery() && mentions(tokens) && onlyReads(tokens) && !readsManagedTable(tokens);
    }

    /** Whether the statement looks at the catalog, perhaps among other work, and so needs {@link #rewrite}. */
    public boolean mentions(Tokens tokens) throws SQLException {
        if (!tokens.isWellFormed() || !(tokens.parsed().isQueryOrWrite() || tokens.is(0, "SET"))) {
            return false;
        }
        return !CatalogRead.in(tokens).isEmpty()
                || (tokens.syntax().has(Feature.OID_CATALOG) && RegclassUses.areIn(tokens, catalog.layout()));
    }

    private static boolean onlyReads(Tokens tokens) {
        IdUse ids = IdUse.of(tokens);
        return (ids == null || !ids.callsSequences())
                && !LeftoverState.isLeftBy(tokens)
                && IntStream.range(0, tokens.size())
                        .noneMatch(i ->
                                tokens.isAny(i, "INTO", ";") || (tokens.isAny(i - 1, "(", ")") && isWrite(tokens, i)));
    }

    private static boolean isWrite(Tokens tokens, int word) {
        return tokens.isAny(word, WRITES) && !tokens.is(word + 1, "(");
    }

    private boolean readsManagedTable(Tokens tokens) throws SQLException {
        try {
            for (From.Named table : tokens.parsed().tables()) {
                if (catalog.layout().isLogicalSchema(table.qualifier()) && catalog.isManaged(table.name())) {
                    return true;
                }
            }
        } catch (UnreadableException e) {
            for (int i = 0; i < tokens.size(); i++) {
                if (tokens.isName(i)
                        && !CatalogRead.isSystemSchema(tokens, i - 2)
                        && catalog.isManaged(tokens.name(i))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The text to run instead, with the same labels and parameters. It holds for this execution only. */
    public String rewrite(Tokens tokens, Session session) throws SQLException {
        SessionCatalogMapping mapping = new SessionCatalogMapping(catalog, session);
        return session.on(
                defaultNode, connection -> rewriter(tokens, connection, mapping).rewrite());
    }

    public StoredRows execute(Tokens tokens, Binding[] parameters, Session session) throws SQLException {
        SessionCatalogMapping mapping = new SessionCatalogMapping(catalog, session);
        try (Lease lease = session.lease(defaultNode, Access.PRIMARY)) {
            NodeQuery node = new NodeQuery(lease, List.of(parameters));
            ShowForm form = ShowForm.of(tokens);
            if (form != null) {
                Show show = new Show(tokens, mapping, node, text -> rewrite(text, session));
                return show.answer(form).stored();
            }
            CatalogRewriter rewriter = rewriter(tokens, lease.connection(), mapping);
            CatalogRows rows = node.run(session.on(defaultNode, connection -> rewriter.rewrite()));
            for (int column = 0; column < rows.columns().size(); column++) {
                if (rows.columns().get(column).type().name().equals("regclass")) {
                    rename(rows, column, rewriter.printedNames());
                }
            }
            return rows.stored();
        }
    }

    private static void rename(CatalogRows rows, int column, Map<String, String> names) throws SQLException {
        for (CatalogRows.Row row : rows.list()) {
            String printed = row.text(column);
            String logical = printed == null ? null : names.get(printed);
            if (logical != null) {
                row.respell(column, logical);
            }
        }
    }

    private CatalogRewriter rewriter(Tokens tokens, Connection connection, SessionCatalogMapping mapping) {
        return new CatalogRewriter(tokens, connection, mapping, () -> {
            PostgresViews known = views;
            if (known == null) {
                // A helper has the default search path, so the texts qualify their names the same for everybody.
                known = defaultNode.withHelper(PostgresViews::new);
                views = known;
            }
            return known;
        });
    }
}
