package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the {@code @variables} that functions and triggers leave on pooled connections from other users. A connection is
 * marked with the user for whom code may have run on it. When it passes to another, the variables that the code names are
 * cleared; if those are not known, it is closed. Procedures need none of this, since they pin their connection. Thread-safe.
 */
public final class CodeVariables {
    private static final Logger LOG = LoggerFactory.getLogger(CodeVariables.class);
    private static final int MOST_NAMES = 1000;
    private static final int LONGEST_NAME = 64;

    /** A text that the account may not read passes for one with a variable of unknown name. */
    private static final String ROUTINES = "SELECT COALESCE(NULLIF(ROUTINE_DEFINITION, ''), '@`')"
            + " FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = DATABASE() AND (ROUTINE_TYPE = 'PROCEDURE') = ";

    private static final String TRIGGERS = "SELECT COALESCE(ACTION_STATEMENT, '@`')"
            + " FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE()";

    /** Not by tokens, since the nodes print strings without their escapes. A quoted name gives no group. */
    private static final Pattern VARIABLE = Pattern.compile("(?<!@)@(?:([\\w$.\\u0080-\\uffff]+)|`|(?<!['\"]@)['\"])");

    private static final Pattern CALL = Pattern.compile("(?i)\\bCALL\\b");

    private record Reading(long catalogVersion, long doubts) {}

    /** @param namesCleared how many names there were when the connection passed to this user */
    private record Borrower(String user, int namesCleared) {
        /** For the only user that the connection has had. */
        static final int FIRST = -1;
    }

    /** It only grows, since connections keep the variables of code that has been dropped. */
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    private final Map<Node, Reading> readings = new ConcurrentHashMap<>();
    private final AtomicLong doubts = new AtomicLong();
    private final boolean newConnectionsHaveVariables;
    private volatile boolean hasUnknownNames;

    CodeVariables(Configuration config) {
        newConnectionsHaveVariables = config.nodes().stream()
                .anyMatch(node -> node.url().matches(".*(sessionVariables|initSql)=[^&]*@.*")
                        || node.pool().getOrDefault("connectionInitSql", "").contains("@"));
    }

    /** Readies a connection on which the user may run code or read variables. False if only a new one will do. */
    public boolean handOver(Link link, Node node, String user, long catalogVersion) {
        // Also for a new connection: by the time of its next user, the code may be gone.
        boolean isRead = read(node, new Reading(catalogVersion, doubts.get()));
        if (!(link.mark() instanceof Borrower last)) {
            link.setMark(new Borrower(user, Borrower.FIRST));
            return true;
        }
        boolean isOwn = last.user().equals(user);
        if (isOwn && last.namesCleared() == Borrower.FIRST) {
            return true;
        } else if (!isRead || hasUnknownNames || (newConnectionsHaveVariables && !names.isEmpty())) {
            return false;
        } else if (!isOwn || last.namesCleared() != names.size()) {
            List<String> cleared = List.copyOf(names);
            link.variables().clear(cleared);
            link.setMark(new Borrower(user, cleared.size()));
        }
        return true;
    }

    /** Has the code be read again, as it may have changed before the catalog's version has. */
    public void doubt() {
        doubts.incrementAndGet();
    }

    /** Returns false if the node's code could not be read. */
    private boolean read(Node node, Reading now) {
        if (hasUnknownNames || now.equals(readings.get(node))) {
            return true;
        }
        try {
            List<String> texts = texts(node, ROUTINES + "FALSE UNION ALL " + TRIGGERS);
            texts.forEach(this::noteNames);
            if (texts.stream().anyMatch(CALL.asPredicate())) {
                texts(node, ROUTINES + "TRUE").forEach(this::noteNames);
            }
            readings.put(node, now);
            return true;
        } catch (SQLException e) {
            LOG.debug("Could not read the stored code of node {}", node, e);
            return false;
        }
    }

    private static List<String> texts(Node node, String query) throws SQLException {
        return node.withHelper(connection -> Queries.column(connection, query));
    }

    private void noteNames(String code) {
        for (Matcher variable = VARIABLE.matcher(code); variable.find(); ) {
            String name = variable.group(1);
            if (name == null || name.length() > LONGEST_NAME || names.size() >= MOST_NAMES) {
                hasUnknownNames = true;
            } else {
                names.add("@" + name.toLowerCase(Locale.ROOT));
            }
        }
    }
}
