package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.SqlConsumer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Takes the tokens that are used or issued out of a node, and puts them on the default node of its cluster or another. */
public final class StoredTokens {
    /** As many as one statement should write. */
    public static final int AT_ONCE = 200;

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
        String holder = OnceToken.inNote(nodes.defaultNode());
        List<StoredToken> used = Each.filter(tokens, token -> token.id().startsWith(OnceToken.USED));
        insertAbsent(tokens);
        insertAbsent(Each.map(used, token -> new StoredToken(noteOf(token), holder, token.expiresAt())));
    }

    /**
     * Makes the default node the holder of those that were used on another. That is safe beside applications, since a token is
     * on both nodes before its note changes.
     */
    public void takeFrom(Node leaving) throws SQLException {
        if (!table.isOn(leaving)) {
            return;
        }
        List<StoredToken> page = new ArrayList<>();
        leaving.withHelper(connection -> {
            forEach(leaving, connection, token -> {
                page.add(token);
                if (page.size() == AT_ONCE) {
                    take(page);
                    page.clear();
                }
            });
            return true;
        });
        if (!page.isEmpty()) {
            take(page);
        }
    }

    private void take(List<StoredToken> used) throws SQLException {
        Node directory = nodes.defaultNode();
        TokenTable.TokenRows rows = table.on(directory);
        insertAbsent(used);
        directory.withHelper(connection ->
                rows.setContent(connection, Each.map(used, StoredTokens::noteOf), OnceToken.inNote(directory)));
    }

    private static String noteOf(StoredToken used) {
        return OnceToken.HOLDER + used.id().substring(OnceToken.USED.length());
    }

    private void insertAbsent(List<StoredToken> tokens) throws SQLException {
        if (tokens.isEmpty()) {
            return;
        }
        Node directory = nodes.defaultNode();
        TokenTable.TokenRows rows = table.on(directory);
        try {
            directory.withHelper(connection -> rows.insert(connection, tokens));
        } catch (SQLException e) {
            if (!table.isDuplicate(e)) {
                throw e;
            }
            // An earlier run has copied it, or it was used again just as it expired and so is on two nodes.
            for (StoredToken token : tokens.size() > 1 ? tokens : List.<StoredToken>of()) {
                insertAbsent(List.of(token));
            }
        }
    }
}
