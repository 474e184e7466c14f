package io.shardjdbc.internal.config;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.util.PropertyElf;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Reads {@code nodes}. */
final class NodeReader {
    private static final String DRIVER_PROPERTY = "dataSource.";

    private NodeReader() {}

    /** A node that has {@code sources}, its primary and then its replicas, needs no URL. */
    static List<NodeConfig> read(Setting setting, Map<String, List<DataSource>> sources) throws SQLException {
        Map<String, NodeConfig> nodes = new LinkedHashMap<>();
        for (Map.Entry<String, Setting> entry : setting.entries().entrySet()) {
            String name = entry.getKey();
            if (!name.matches("[\\p{L}\\p{N}_.-]{1,64}")) {
                throw setting.errorAt(entry.getValue(), "a node's name is 1 to 64 letters, digits, '_', '.' or '-'");
            } else if (entry.getValue().isScalar() && !entry.getValue().isAbsent()) {
                throw entry.getValue().error("expected a node, as in `db0: {url: \"jdbc:...\"}`");
            }
            List<DataSource> supplied = sources.get(name);
            NodeConfig node = supplied == null ? node(name, entry.getValue()) : supplied(name, supplied);
            for (NodeConfig other : nodes.values()) {
                compare(node, other, entry.getValue());
            }
            nodes.put(name, node);
        }
        if (nodes.isEmpty()) {
            throw setting.error("it lists no node");
        }
        return List.copyOf(nodes.values());
    }

    private static NodeConfig supplied(String name, List<DataSource> sources) {
        List<ReplicaConfig> replicas = sources.stream()
                .skip(1)
                .map(source -> new ReplicaConfig("", null, null, source))
                .toList();
        return new NodeConfig(name, "", null, null, List.of(), replicas, Map.of(), sources.get(0), null, null);
    }

    private static NodeConfig node(String name, Setting setting) throws SQLException {
        Section node =
                setting.section("url", "hosts", "user", "password", "replicas", "pool", "budget", "max-replica-lag");
        if (node.has("url") && node.has("hosts")) {
            throw setting.error("it has both url and hosts. List all its servers under one of them");
        }
        String user = node.optional("user", Setting::text);
        String password = node.optional("password", Setting::text);
        List<ReplicaConfig> replicas = Each.map(
                node.orElse("replicas", Setting::items, List.<Setting>of()),
                replica -> replica(replica, user, password));
        List<ReplicaConfig> hosts = hosts(node.get(node.has("hosts") ? "hosts" : "url"), user, password);
        ReplicaConfig first = hosts.get(0);
        return new NodeConfig(
                name,
                first.url(),
                first.user(),
                first.password(),
                hosts.subList(1, hosts.size()),
                replicas,
                node.orElse("pool", NodeReader::pool, Map.of()),
                null,
                node.optional("budget", NodeReader::budget),
                node.optional("max-replica-lag", Setting::duration));
    }

    private static List<ReplicaConfig> hosts(Setting setting, @Nullable String user, @Nullable String password)
            throws SQLException {
        List<ReplicaConfig> hosts = new ArrayList<>();
        for (Setting item : setting.items()) {
            ReplicaConfig host =
                    item.isMap() ? replica(item, user, password) : new ReplicaConfig(url(item), user, password, null);
            if (hosts.stream().anyMatch(other -> other.url().equals(host.url()))) {
                throw item.error("this host is listed twice");
            } else if (!hosts.isEmpty()
                    && (!kind(host.url()).equals(kind(hosts.get(0).url()))
                            || kind(host.url()).equals("h2"))) {
                throw item.error("a node's hosts must all be MySQL or MariaDB, or all be PostgreSQL");
            }
            hosts.add(host);
        }
        if (hosts.isEmpty()) {
            throw setting.error("it lists no host");
        }
        return hosts;
    }

    private static NodeConfig.Budget budget(Setting setting) throws SQLException {
        Section budget = setting.section("server", "connections");
        return new NodeConfig.Budget(
                budget.get("server").name(), budget.get("connections").integer(1, Integer.MAX_VALUE));
    }

    private static ReplicaConfig replica(Setting setting, @Nullable String user, @Nullable String password)
            throws SQLException {
        if (setting.isScalar()) {
            return new ReplicaConfig(url(setting), user, password, null);
        }
        Section replica = setting.section("url", "user", "password");
        return new ReplicaConfig(
                url(replica.get("url")),
                replica.has("user") ? replica.get("user").text() : user,
                replica.has("password") ? replica.get("password").text() : password,
                null);
    }

    private static String url(Setting setting) throws SQLException {
        String url = setting.name();
        if (!url.matches("(?s)jdbc:[\\w-]+:.+") || url.startsWith("jdbc:shard:")) {
            throw setting.error("expected the JDBC URL of a real database, such as jdbc:mariadb://host/shop");
        }
        return url;
    }

    private static void compare(NodeConfig node, NodeConfig other, Setting setting) throws SQLException {
        if (node.url().isEmpty() || other.url().isEmpty()) {
            return;
        }
        if (!kind(node.url()).equals(kind(other.url()))) {
            throw setting.error("nodes must all be of one kind, but this is %s and %s is %s"
                    .formatted(kind(node.url()), other.name(), kind(other.url())));
        }
        NodeConfig.Budget budget = node.budget();
        NodeConfig.Budget shared = other.budget();
        if (budget != null && shared != null && budget.server().equals(shared.server()) && !budget.equals(shared)) {
            throw setting.error("its budget for " + budget.server() + " differs from that of " + other.name());
        }
        if (node.url().equals(other.url())
                && Objects.equals(node.user(), other.user())
                && node.pool().equals(other.pool())) {
            throw setting.error("it has the same url as " + other.name() + "; each node is a database of its own");
        }
    }

    private static String kind(String url) {
        String scheme = url.split(":", -1)[1];
        return scheme.equals("mysql") || scheme.equals("mariadb") ? "mysql/mariadb" : scheme;
    }

    private static Map<String, String> pool(Setting setting) throws SQLException {
        Set<String> known = new TreeSet<>(PropertyElf.getPropertyNames(HikariConfig.class));
        known.add("dataSourceProperties");
        Map<String, String> pool = new HashMap<>();
        for (Map.Entry<String, Setting> entry : setting.entries().entrySet()) {
            String key = entry.getKey();
            Setting value = entry.getValue();
            if (key.equals("dataSourceProperties")) {
                value.map(Setting::text).forEach((property, text) -> pool.put(DRIVER_PROPERTY + property, text));
            } else if (key.startsWith(DRIVER_PROPERTY)) {
                pool.put(key, value.text());
            } else if (known.contains(key)) {
                pool.put(key, poolValue(key, value));
            } else {
                throw setting.errorAt(value, "HikariCP has no property '" + key + "'. " + Nearest.hint(key, known));
            }
        }
        return pool;
    }

    /** Pools start on first use, so a wrong value is tried here, where its line is still known. */
    private static String poolValue(String key, Setting value) throws SQLException {
        Properties one = new Properties();
        one.setProperty(key, value.text());
        try {
            PropertyElf.setTargetFromProperties(new HikariConfig(), one);
        } catch (RuntimeException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw value.error("HikariCP does not accept this value: " + cause.getMessage());
        }
        return value.text();
    }
}
