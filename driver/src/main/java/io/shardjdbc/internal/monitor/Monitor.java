package io.shardjdbc.internal.monitor;

import io.shardjdbc.internal.dialect.Syntax;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.management.MBeanServerFactory;
import org.jspecify.annotations.Nullable;

/** One cluster's statistics, published as MBeans under {@value #DOMAIN} until it is closed. Thread-safe. */
public final class Monitor implements AutoCloseable {
    public static final String DOMAIN = "io.shardjdbc";

    private final Map<String, Timings> timings = new ConcurrentHashMap<>();
    private final Map<String, NodeMeter> nodes = new ConcurrentHashMap<>();
    private final StatementLog log;
    private final @Nullable Beans beans;

    /**
     * @param syntax tells literals from the rest of a statement, so that the log can leave them out
     * @param published false for no MBeans, which spares a short-lived JVM the start of their server
     */
    public Monitor(Syntax syntax, Duration slowStatement, boolean published) {
        log = new StatementLog(syntax, slowStatement);
        beans = published ? new Beans(log) : null;
    }

    /** Starts the JVM's MBean server, which takes about as long as a first connection, while the caller makes one. */
    public static void warmUp() {
        if (MBeanServerFactory.findMBeanServer(null).isEmpty()) {
            Thread thread = new Thread(ManagementFactory::getPlatformMBeanServer, "shard-jmx-start");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** The meter for a plan of this kind on these configured tables. Ask once per plan. */
    public Meter meter(String planKind, List<String> tables) {
        String plan = ",plan=" + Beans.quote(planKind);
        Timings[] affected = Stream.concat(
                        Stream.of("type=Plan" + plan),
                        tables.stream().distinct().map(table -> "type=Table,table=" + Beans.quote(table) + plan))
                .map(this::timings)
                .toArray(Timings[]::new);
        return new Meter(planKind, List.copyOf(tables), affected, log);
    }

    public NodeMeter node(String name) {
        NodeMeter known = nodes.get(name);
        return known != null
                ? known
                : nodes.computeIfAbsent(name, n -> new NodeMeter(n, timings("type=Node,node=" + Beans.quote(n)), log));
    }

    @Override
    public void close() {
        if (beans != null) {
            beans.close();
        }
    }

    private Timings timings(String properties) {
        return timings.computeIfAbsent(properties, key -> {
            Timings created = new Timings();
            if (beans != null) {
                beans.register(key, created);
            }
            return created;
        });
    }
}
