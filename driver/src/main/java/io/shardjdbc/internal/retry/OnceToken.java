package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.session.Session;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One use of a once-only token.
 *
 * <p>A token is used when a row for it commits, and the row's primary key decides between rivals. That works only if
 * they all go to the same node, its <em>holder</em>. A fixed one would make nearly every write a two-phase commit, so the
 * first comer chooses a node that it writes to anyway, and says so on the default node. That note is committed at once
 * and is never wrong: it tells where the token belongs, not whether it was used.
 *
 * @param key the digest of the token
 * @param fingerprint tells the requests apart that the token may be used for
 */
record OnceToken(Nodes nodes, TokenTable table, Session session, String token, String key, String fingerprint) {
    static final String HOLDER = "h";
    static final String USED = "u";

    /** Another transaction has committed the token, or this one has used it already. */
    static final class AlreadyUsed extends SQLException {
        private static final long serialVersionUID = 1;

        AlreadyUsed(SQLException duplicate) {
            super("The token was used, but its record has just expired. Try again.", "40001", duplicate);
        }
    }

    private interface TokenLookup {
        Optional<String> read(Node node, SqlFunction<Connection, Optional<String>> query) throws SQLException;
    }

    OnceToken(Nodes nodes, TokenTable table, Session session, String token, String fingerprint) throws SQLException {
        this(nodes, table, session, token, Digest.ofName("A once-only token", "", token), fingerprint);
    }

    /** The result of a committed use; null if there is none. Brings no node into the session's transaction. */
    @Nullable
    String committedResult() throws SQLException {
        return result(session.inTransaction() ? Node::withHelper : session::on);
    }

    /** As {@link #committedResult}, or else that of a use earlier in the session's transaction. */
    @Nullable
    String anyResult() throws SQLException {
        String committed = committedResult();
        return committed != null || !session.inTransaction() ? committed : result(session::on);
    }

    private @Nullable String result(TokenLookup reader) throws SQLException {
        Node holder = findHolder();
        if (holder == null) {
            return null;
        }
        TokenTable.TokenRows rows = table.on(holder);
        String content = reader.read(holder, connection -> rows.find(connection, USED + key))
                .orElse(null);
        if (content != null && !content.startsWith(fingerprint + " ")) {
            throw Errors.of(
                    "The token '" + token + "' was already used for another statement or other parameters."
                            + " Give each request a token of its own.",
                    "23000",
                    0);
        }
        return content == null ? null : content.substring(fingerprint.length() + 1);
    }

    private @Nullable Node findHolder() throws SQLException {
        Node directory = nodes.defaultNode();
        TokenTable.TokenRows rows = table.on(directory);
        String name = directory
                .withHelper(connection -> rows.find(connection, HOLDER + key))
                .orElse(null);
        return name == null ? null : node(name);
    }

    /** How a note names a holder. */
    static String inNote(Node holder) {
        return HexFormat.of().formatHex(holder.name().getBytes(StandardCharsets.UTF_8));
    }

    private Node node(String hexName) throws SQLException {
        String name = new String(HexFormat.of().parseHex(hexName), StandardCharsets.UTF_8);
        return nodes.known().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Errors.configuration("The token '" + token + "' was recorded on node " + name
                        + ", which the configuration no longer has, so whether it was used is not known."));
    }

    /** Marks the token as used in the session's transaction. Waits for a rival that has done so and not yet ended. */
    void use(String result) throws SQLException {
        Node holder = chooseHolder(Objects.requireNonNullElse(session.firstWritten(), nodes.defaultNode()));
        TokenTable.TokenRows rows = table.on(holder);
        try {
            session.writing(holder, connection -> rows.insert(connection, USED + key, fingerprint + " " + result));
        } catch (SQLException e) {
            throw table.isDuplicate(e) ? new AlreadyUsed(e) : e;
        }
    }

    private Node chooseHolder(Node preferred) throws SQLException {
        Node directory = nodes.defaultNode();
        TokenTable.TokenRows rows = table.on(directory);
        String wish = inNote(preferred);
        return node(directory.withHelper(connection -> {
            String chosen = null;
            while (chosen == null) {
                try {
                    rows.insert(connection, HOLDER + key, wish);
                    chosen = wish;
                } catch (SQLException e) {
                    if (!table.isDuplicate(e)) {
                        throw e;
                    }
                    // The note must outlive the row that is about to be written, however old the first try is.
                    chosen = rows.renew(connection, HOLDER + key).orElse(null);
                }
            }
            return chosen;
        }));
    }
}
