package io.shardjdbc.internal.deadlock;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.transaction.LockWaitDialect;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect.LockWait;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect.Party;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlConsumer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The detector's connection to one node. A look runs on a worker, so that a silent node holds up no other; all else runs
 * on the detector's thread, and only between looks. A failure costs the connection, and the next look takes another.
 */
final class Lookout {
    private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);
    private static final int NETWORK_TIMEOUT_MILLIS = 3000;

    private final Node node;
    private final LockWaitDialect dialect;
    private CompletableFuture<List<LockWait>> look = CompletableFuture.completedFuture(List.of());
    private @Nullable Link link;
    private Map<Long, Long> posted = Map.of();
    private boolean usedForNotices;

    /** Null until the account's rights have been tried. */
    private volatile @Nullable Boolean blind;

    private volatile long lastSeen = System.nanoTime();

    Lookout(Node node, LockWaitDialect dialect) {
        this.node = node;
        this.dialect = dialect;
    }

    void tryRightsOnce(Connection connection) throws SQLException {
        if (blind == null) {
            blind = dialect.obstacle(connection) != null;
        }
    }

    boolean isBlind() {
        return Boolean.TRUE.equals(blind);
    }

    boolean hasSeenNothingFor(Duration time) {
        return System.nanoTime() - lastSeen > time.toNanos();
    }

    /** The waits, or none if they cannot be seen. Null while an earlier look is still under way. */
    @Nullable
    CompletableFuture<List<LockWait>> look(Executor workers) {
        if (!look.isDone()) {
            return null;
        }
        look = CompletableFuture.supplyAsync(this::waits, workers);
        return look;
    }

    private List<LockWait> waits() {
        try {
            Link held = link != null ? link : open();
            List<LockWait> waits = isBlind() ? null : dialect.waits(held.connection());
            if (waits != null) {
                lastSeen = System.nanoTime();
                return waits;
            }
        } catch (SQLException e) {
            failed(e);
        }
        return List.of();
    }

    private Link open() throws SQLException {
        Link borrowed = node.helpers().borrowExtra(Cancellation.NEVER);
        link = borrowed;
        borrowed.setNetworkTimeout(NETWORK_TIMEOUT_MILLIS);
        borrowed.configurePlain();
        blind = dialect.obstacle(borrowed.connection()) != null;
        return borrowed;
    }

    /** Makes these this process's notices on the node. */
    void post(Map<Party, Long> tags) {
        Map<Long, Long> wanted = new HashMap<>();
        tags.forEach((party, tag) -> wanted.put(key(party), tag));
        if (!wanted.equals(posted)) {
            withConnection(connection -> {
                usedForNotices = true;
                dialect.post(connection, without(posted, wanted), without(wanted, posted));
                posted = wanted;
            });
        }
    }

    private static Map<Long, Long> without(Map<Long, Long> notices, Map<Long, Long> others) {
        Map<Long, Long> rest = new HashMap<>(notices);
        rest.entrySet().removeAll(others.entrySet());
        return rest;
    }

    /** The tags that other processes have posted for any of these. */
    Map<Party, Long> notices(Set<Party> parties) {
        Map<Long, Party> byKey = new HashMap<>();
        parties.forEach(party -> byKey.put(key(party), party));
        Map<Party, Long> tags = new HashMap<>();
        withConnection(connection -> {
            usedForNotices = true;
            dialect.notices(connection, byKey.keySet()).forEach((key, tag) -> tags.put(byKey.get(key), tag));
        });
        return tags;
    }

    /** Nodes on one server list the same waits, and a party must count as a part only on its own node. */
    private long key(Party party) {
        String name = node.name() + " " + party.connection() + " " + party.transaction();
        return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getLeastSignificantBits() & Long.MAX_VALUE;
    }

    void stop(long serverId) {
        withConnection(connection -> dialect.stop(connection, serverId));
    }

    private void withConnection(SqlConsumer<Connection> work) {
        try {
            if (look.isDone() && link != null) {
                work.accept(link.connection());
            }
        } catch (SQLException e) {
            failed(e);
        }
    }

    private void failed(SQLException e) {
        LOG.debug("Could not watch the lock waits of node {}", node, e);
        giveUpConnection(false);
    }

    /** Gives the connection back. Returns false if a look is still using it. */
    boolean rest() {
        boolean free = look.isDone();
        if (free) {
            giveUpConnection(!usedForNotices);
        }
        return free;
    }

    private void giveUpConnection(boolean reusable) {
        if (link != null && reusable) {
            link.release();
        } else if (link != null) {
            link.discard();
        }
        link = null;
        posted = Map.of();
        usedForNotices = false;
    }
}
