package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.config.ConfigFile;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns {@code server.xml} into the settings of users and sequences. The rest of it concerns only the proxy. */
final class MyCatServer {
    /** In the order of the digits of {@code dml}. */
    private static final List<String> OPERATIONS = List.of("insert", "update", "select", "delete");

    private final MyCatFolder folder;
    private final @Nullable XmlElement root;
    private final Map<String, XmlElement> users;
    private final Map<String, String> system = new LinkedHashMap<>();

    MyCatServer(MyCatFolder folder) throws SQLException {
        this.folder = folder;
        ConfigFile file = folder.file("server.xml");
        root = file.exists() ? XmlElement.parse(file, "server") : null;
        users = root == null ? Map.of() : root.byName("user");
        if (root != null) {
            root.all("system").forEach(element -> system.putAll(element.filledProperties()));
        }
    }

    /** Returns the schema that a user gets without naming one, if there is one. */
    @Nullable
    String defaultSchemaOf(@Nullable String name) {
        XmlElement user = name == null ? null : users.get(name);
        if (user == null) {
            return null;
        }
        return user.properties()
                .getOrDefault(
                        "defaultSchema",
                        schemas(user).size() == 1 ? schemas(user).get(0) : null);
    }

    private static List<String> schemas(XmlElement user) {
        return MyCatNames.split(user.properties().getOrDefault("schemas", ""));
    }

    /** Adds the users who may open the schema to the settings of a cluster. */
    void addUsers(String schema, Map<String, Object> cluster) throws SQLException {
        if (root == null || users.isEmpty()) {
            return;
        }
        Map<String, Object> accounts = new LinkedHashMap<>();
        for (Map.Entry<String, XmlElement> user : users.entrySet()) {
            if (schemas(user.getValue()).contains(schema)) {
                accounts.put(user.getKey(), account(user.getValue(), schema));
            }
        }
        if (accounts.isEmpty()) {
            throw root.error("no <user> has " + schema + " among its schemas, so nobody may open it");
        }
        cluster.put("users", accounts);
        if (system.getOrDefault("nonePasswordLogin", "0").equals("1")) {
            XmlElement everybody = Each.find(
                    users.values(),
                    user -> user.flag("defaultAccount") && schemas(user).contains(schema));
            if (everybody == null) {
                throw root.error(
                        "nonePasswordLogin is 1, but no <user> with defaultAccount=\"true\" may open " + schema);
            }
            cluster.put("login-as", everybody.attribute("name"));
        }
    }

    private static Map<String, Object> account(XmlElement user, String schema) throws SQLException {
        Map<String, String> properties = user.properties();
        String password = properties.getOrDefault("password", "");
        String usingDecrypt = properties.getOrDefault("usingDecrypt", "");
        Map<String, Object> account = new LinkedHashMap<>();
        account.put("password", MyCatPasswords.open(password, usingDecrypt, "0:" + user.attribute("name"), user));
        if (Boolean.parseBoolean(properties.get("readOnly"))) {
            account.put("read-only", true);
        }
        for (XmlElement privileges : user.all("privileges")) {
            if (privileges.flag("check")) {
                addPrivileges(privileges, schema, account);
            }
        }
        return account;
    }

    private static void addPrivileges(XmlElement privileges, String schema, Map<String, Object> account)
            throws SQLException {
        for (XmlElement node : privileges.all("dataNode")) {
            if (!allowed(node).equals(OPERATIONS)) {
                throw node.error("privileges by data node cannot be honoured, since the driver chooses the nodes;"
                        + " give them by <table>");
            }
        }
        XmlElement onSchema = privileges.byName("schema").get(schema);
        if (onSchema != null) {
            Map<String, Object> tables = new LinkedHashMap<>();
            for (Map.Entry<String, XmlElement> table : onSchema.byName("table").entrySet()) {
                tables.put(table.getKey(), allowed(table.getValue()));
            }
            account.put("allow", allowed(onSchema));
            account.put("tables", tables);
        }
    }

    private static List<String> allowed(XmlElement element) throws SQLException {
        String digits = element.required("dml");
        if (!digits.matches("[01]{4}")) {
            throw element.error("dml must be four digits, 0 or 1, for insert, update, select and delete");
        }
        return IntStream.range(0, 4)
                .filter(i -> digits.charAt(i) == '1')
                .mapToObj(OPERATIONS::get)
                .toList();
    }

    /** Returns the settings of sequences. As in MyCat, one that a file does not list fails only when it is drawn from. */
    Map<String, Object> sequences(Map<String, XmlElement> tables, XmlElement schema, MyCatNodes nodes)
            throws SQLException {
        String type = system.getOrDefault("sequenceHandlerType", system.getOrDefault("sequnceHandlerType", "0"));
        Map<String, Object> sequences = new LinkedHashMap<>();
        String otherwise;
        switch (type) {
            case "0" -> {
                otherwise = "sequence_conf.properties is missing, or has no CURID for it";
                for (Map.Entry<String, String> entry :
                        folder.properties("sequence_conf.properties").entrySet()) {
                    if (entry.getKey().endsWith(".CURID")) {
                        String name = entry.getKey().substring(0, entry.getKey().lastIndexOf('.'));
                        sequences.put(name.toUpperCase(Locale.ROOT), Map.of("after", entry.getValue()));
                    }
                }
            }
            case "1" -> {
                otherwise = "sequence_db_conf.properties is missing, or gives it no data node of schema.xml";
                for (Map.Entry<String, String> entry :
                        folder.properties("sequence_db_conf.properties").entrySet()) {
                    if (nodes.isDeclared(entry.getValue())) {
                        sequences.put(
                                entry.getKey().toUpperCase(Locale.ROOT),
                                Map.of(
                                        "node",
                                        nodes.use(entry.getValue(), schema).get(0)));
                    }
                }
            }
            case "2" -> {
                return Map.of(Configuration.ANY_SEQUENCE, Map.of("after", "clock"));
            }
            default -> {
                otherwise = "sequnceHandlerType " + type
                        + " in server.xml takes ids from outside MyCat, and cannot be honoured";
                if (!tables.isEmpty()) {
                    throw tables.values().iterator().next().error("it has autoIncrement, but " + otherwise);
                }
            }
        }
        sequences.put(Configuration.ANY_SEQUENCE, Map.of("unavailable", otherwise));
        return sequences;
    }
}
