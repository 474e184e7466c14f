package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.SqlConsumer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Takes the tokens that are used or issued out of one cluster, and puts them into another. */
public final class StoredTokens {
    /** A row of the table {@code shard_once}. */
    public record StoredToken(String id, String content, long expiresAt) {}

    private final Nodes nodes;
    private final TokenTable table;

    StoredTokens(Nodes nodes, TokenTable table) {
        this.nodes = nodes;
        this.table = table;
    }

    /** The nodes that have ever had a token. */
    public List<Node> holders() throws SQLException {
        return Each.filter(nodes.all(), table::isOn);
    }

    /** Those that have not expired, as the connection sees them. The notes of where they belong are left out. */
    public void forEach(Node holder, Connection connection, SqlConsumer<StoredToken> action) throws SQLException {
        table.on(holder).forEach(connection, token -> {
            if (!token.id().startsWith(OnceToken.HOLDER)) {
                action.accept(token);
            }
        });
    }

    /** Forgets all tokens, by the notes of where they belong. */
    public void clear() throws SQLException {
        Node directory = nodes.defaultNode();
        if (table.isOn(directory)) {
            directory.withHelper(table.on(directory)::clear);
        }
    }

    /** Makes the default node their holder. One that is there already stays as it is. */
    public void add(List<StoredToken> tokens) throws SQLException {
        Node directory = nodes.defaultNode();
        List<StoredToken> rows = new ArrayList<>(tokens);
        for (StoredToken token : tokens) {
            if (token.id().startsWith(OnceToken.USED)) {
                String note = OnceToken.HOLDER + token.id().substring(OnceToken.USED.length());
                rows.add(new StoredToken(note, OnceToken.inNote(directory), token.expiresAt()));
            }
        }
        TokenTable.TokenRows target = table.on(directory);
        try {
            directory.withHelper(connection -> target.insert(connection, rows));
        } catch (SQLException e) {
            if (!table.isDuplicate(e)) {
                throw e;
            }
            // A token that was used again just as it expired can have been on two nodes.
            for (StoredToken token : tokens.size() > 1 ? tokens : List.<StoredToken>of()) {
                add(List.of(token));
            }
        }
    }
}
