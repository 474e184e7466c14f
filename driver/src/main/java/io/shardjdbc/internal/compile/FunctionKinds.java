package io.shardjdbc.internal.compile;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.node.Nodes;
import java.sql.SQLException;

/** The kinds of functions, with those that the database had to be asked about kept until the catalog changes. */
final class FunctionKinds {
    private record AskedFunction(String name, long version) {}

    private final Catalog catalog;
    private final Nodes nodes;
    private final Functions builtIn;
    private final Cache<AskedFunction, FunctionKind> asked =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(2000).build();

    FunctionKinds(Catalog catalog) {
        this.catalog = catalog;
        this.nodes = catalog.layout().nodes();
        this.builtIn = new Functions(nodes.dialect());
    }

    FunctionKind of(String name) throws SQLException {
        FunctionKind kind = builtIn.known(name);
        if (kind != null) {
            return kind;
        }
        AskedFunction question = new AskedFunction(name, catalog.version());
        kind = asked.getIfPresent(question);
        if (kind == null) {
            kind = nodes.onAny(node -> node.withHelper(connection -> Functions.lookUp(connection, name)));
            asked.put(question, kind);
        }
        return kind;
    }
}
