package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.config.ConfigFile;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns {@code <dataNode>} and {@code <dataHost>} into the settings of nodes. Only those that are used must be right. */
final class MyCatNodes {
    private static final Pattern JDBC_URL =
            Pattern.compile("jdbc:(mysql|mariadb|postgresql)(:(?:\\w+:)?//[^/?]+)(?:/[^?]*)?(\\?.*)?");
    private static final Pattern NATIVE_URL = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+]):[0-9]{1,5}");

    private final MyCatFolder folder;
    private final Map<String, XmlElement> hosts;
    private final Map<String, DataNode> declared = new LinkedHashMap<>();
    private final Set<String> used = new HashSet<>();

    private record DataNode(XmlElement element, String host, String database) {}

    MyCatNodes(MyCatFolder folder, XmlElement root) throws SQLException {
        this.folder = folder;
        hosts = root.byName("dataHost");
        for (XmlElement element : root.all("dataNode")) {
            declare(element);
        }
    }

    private void declare(XmlElement element) throws SQLException {
        List<String> names = MyCatNames.expand(element.required("name"), element);
        List<String> onHosts = MyCatNames.expand(element.required("dataHost"), element);
        List<String> databases = MyCatNames.expand(element.required("database"), element);
        if (names.size() != (long) onHosts.size() * databases.size()) {
            throw element.error("it has %d names for %d hosts with %d databases each"
                    .formatted(names.size(), onHosts.size(), databases.size()));
        }
        for (int i = 0; i < names.size(); i++) {
            DataNode node =
                    new DataNode(element, onHosts.get(i / databases.size()), databases.get(i % databases.size()));
            if (declared.put(names.get(i), node) != null) {
                throw element.error("the data node " + names.get(i) + " is defined twice");
            }
        }
    }

    boolean isDeclared(String name) {
        return declared.containsKey(name);
    }

    /** Returns the nodes of a list that an element gives, in the order that a function's index refers to. */
    List<String> use(String list, XmlElement by) throws SQLException {
        boolean distributed = list.startsWith("distribute(") && list.endsWith(")");
        List<String> names =
                MyCatNames.expand(distributed ? list.substring(list.indexOf('(') + 1, list.length() - 1) : list, by);
        // MyCat's order of hosts is that of a HashMap of this capacity. computeIfAbsent would order collisions
        // otherwise.
        Map<String, Deque<String>> byHost = new HashMap<>(hosts.size());
        for (String name : names) {
            String host = by.lookUp("dataNode", name, declared).host();
            Deque<String> onHost = byHost.getOrDefault(host, new ArrayDeque<>());
            onHost.add(name);
            byHost.put(host, onHost);
        }
        used.addAll(names);
        if (!distributed) {
            return names;
        }
        List<String> inTurn = new ArrayList<>();
        while (inTurn.size() < names.size()) {
            byHost.values().stream().filter(rest -> !rest.isEmpty()).forEach(rest -> inTurn.add(rest.remove()));
        }
        return inTurn;
    }

    /** Returns the settings of the nodes that were used, by name. */
    Map<String, Map<String, Object>> settings() throws SQLException {
        Map<String, String> current = folder.properties("dnindex.properties");
        Map<String, Map<String, Object>> nodes = new LinkedHashMap<>();
        for (Map.Entry<String, DataNode> entry : declared.entrySet()) {
            if (used.contains(entry.getKey())) {
                DataNode node = entry.getValue();
                XmlElement host = node.element().lookUp("dataHost", node.host(), hosts);
                nodes.put(entry.getKey(), settings(node, host, current.getOrDefault(node.host(), "0")));
            }
        }
        return nodes;
    }

    private static Map<String, Object> settings(DataNode node, XmlElement host, String index) throws SQLException {
        List<XmlElement> writers = host.all("writeHost");
        if (writers.isEmpty()) {
            throw host.error("it has no <writeHost>");
        } else if (!index.matches("[0-9]{1,4}") || Integer.parseInt(index) >= writers.size()) {
            throw host.error("dnindex.properties says that its write host is number %s, counted from 0, but it has %d"
                    .formatted(index, writers.size()));
        }
        XmlElement writer = writers.get(Integer.parseInt(index));
        List<XmlElement> inTurn = new ArrayList<>(writers);
        Collections.rotate(inTurn, -Integer.parseInt(index));
        Map<String, Object> settings = writers.size() == 1
                ? server(writer, host, node)
                : new LinkedHashMap<>(Map.of("hosts", hosts(inTurn, host, node)));
        List<Map<String, Object>> replicas = Each.map(readers(host, writer), reader -> server(reader, host, node));
        if (!replicas.isEmpty()) {
            settings.put("replicas", replicas);
            int lag = host.integer("slaveThreshold", -1, -1, Integer.MAX_VALUE);
            if (lag > 0 && host.attribute("switchType").equals("2")) {
                settings.put("max-replica-lag", lag + "s");
            }
        }
        int connections = host.integer("maxCon", 0, 1, Integer.MAX_VALUE);
        if (connections > 0) {
            Map<String, Object> budget = new LinkedHashMap<>(Map.of("server", node.host()));
            budget.put("connections", connections);
            settings.put("budget", budget);
        }
        Map<String, String> pool = new LinkedHashMap<>();
        host.all("heartbeat").forEach(sql -> pool.put("connectionTestQuery", sql.text()));
        host.all("connectionInitSql").forEach(sql -> pool.put("connectionInitSql", sql.text()));
        pool.values().removeIf(String::isEmpty);
        if (!pool.isEmpty()) {
            settings.put("pool", pool);
        }
        return settings;
    }

    /** One server may be listed twice, under two labels. */
    private static List<Map<String, Object>> hosts(List<XmlElement> writers, XmlElement host, DataNode node)
            throws SQLException {
        Set<String> urls = new HashSet<>();
        return Each.map(
                Each.filter(writers, writer -> urls.add(url(writer, host, node))),
                writer -> server(writer, host, node));
    }

    /** Returns the servers, other than the current write host, that {@code balance} sends reads to. */
    private static List<XmlElement> readers(XmlElement host, XmlElement current) throws SQLException {
        int balance = host.integer("balance", 0, 0, 3);
        List<XmlElement> readers = new ArrayList<>(balance == 0 ? List.of() : current.all("readHost"));
        for (XmlElement standby : host.all("writeHost")) {
            if ((balance == 1 || balance == 2) && !standby.equals(current)) {
                readers.add(standby);
                readers.addAll(standby.all("readHost"));
            }
        }
        return readers;
    }

    private static Map<String, Object> server(XmlElement server, XmlElement host, DataNode node) throws SQLException {
        String user = server.required("user");
        String password = server.attributes().getOrDefault("password", "");
        String owner = "1:" + server.attribute("host") + ":" + user;
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("url", url(server, host, node));
        settings.put("user", user);
        settings.put("password", MyCatPasswords.open(password, server.attribute("usingDecrypt"), owner, server));
        return settings;
    }

    private static String url(XmlElement server, XmlElement host, DataNode node) throws SQLException {
        String type = host.attribute("dbType").toLowerCase(Locale.ROOT);
        if (!List.of("", "mysql", "mariadb", "postgresql").contains(type)) {
            throw host.error("dbType " + host.attribute("dbType") + " is not supported; mysql and postgresql are");
        } else if (!node.database().matches("[\\p{L}\\p{N}_.-]+")) {
            throw node.element().error("the database '" + node.database() + "' cannot be named in a JDBC URL");
        }
        String url = server.required("url");
        Matcher jdbc = JDBC_URL.matcher(url);
        if (jdbc.matches()) {
            String options = jdbc.group(3) == null ? "" : jdbc.group(3);
            return "jdbc:" + scheme(jdbc.group(1)) + jdbc.group(2) + "/" + node.database() + options;
        } else if (NATIVE_URL.matcher(url).matches()) {
            return "jdbc:" + scheme(type.equals("postgresql") ? type : "mariadb") + "://" + url + "/" + node.database();
        }
        throw server.error("its url is neither host:port nor a JDBC URL of MySQL, MariaDB or PostgreSQL");
    }

    /** Either driver of the MySQL family serves, so the other one stands in for one that the application lacks. */
    private static String scheme(String wanted) {
        boolean mariaDb = ConfigFile.loader().getResource("org/mariadb/jdbc/Driver.class") != null;
        boolean mySql = ConfigFile.loader().getResource("com/mysql/jdbc/Driver.class") != null;
        if (wanted.equals("postgresql") || mariaDb == mySql) {
            return wanted;
        }
        return mariaDb ? "mariadb" : "mysql";
    }
}
