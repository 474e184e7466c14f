package io.shardjdbc.internal.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardjdbc.internal.config.ConfigFile;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.mycat.XmlElement;
import java.net.InetAddress;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a MyCat folder that concern the proxy, and that the driver passes over. */
public final class MyCatProxy {
    private final String location;
    private final XmlElement server;
    private final List<XmlElement> schemas;
    private final Map<String, String> system = new HashMap<>();

    private MyCatProxy(String location, String folder) throws SQLException {
        this.location = location;
        this.server = XmlElement.parse(new ConfigFile(folder + "/server.xml"), "server");
        this.schemas = XmlElement.parse(new ConfigFile(folder + "/schema.xml"), "schema")
                .all("schema");
        server.all("system").forEach(element -> system.putAll(element.filledProperties()));
    }

    /** Null if the location is no MyCat folder. */
    public static @Nullable MyCatProxy read(String location) throws SQLException {
        String folder = location.split("\\?", -1)[0];
        return new ConfigFile(folder + "/schema.xml").exists() ? new MyCatProxy(location, folder) : null;
    }

    public int port(int otherwise) throws SQLException {
        String port = system.getOrDefault("serverPort", String.valueOf(otherwise));
        if (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > 0xffff) {
            throw server.error("serverPort must be a number from 1 to 65535, not '" + port + "'");
        }
        return Integer.parseInt(port);
    }

    public String address(String otherwise) {
        return system.getOrDefault("bindIp", otherwise);
    }

    /** By name, the schema that the location asks for, or else all that some user may open. */
    Map<String, Configuration> configurations() throws SQLException {
        Map<String, Configuration> configs = new LinkedHashMap<>();
        if (namesSchema()) {
            Configuration config = ConfigLoader.load(location);
            return Map.of(Objects.requireNonNull(config.naming().database()), config);
        }
        for (XmlElement schema : schemas) {
            String name = schema.required("name");
            if (server.all("user").stream()
                    .anyMatch(user -> names(user.properties().get("schemas")).contains(name))) {
                configs.put(name, configuration(name));
            }
        }
        return configs;
    }

    /** Reads the folder as it is now. */
    Configuration configuration(String schema) throws SQLException {
        String option = (location.contains("?") ? "&" : "?") + "schema=" + URLEncoder.encode(schema, UTF_8);
        return ConfigLoader.load(namesSchema() ? location : location + option);
    }

    private boolean namesSchema() {
        return location.matches(".*[?&]schema=.*");
    }

    RowCap rowCap(String name) throws SQLException {
        XmlElement schema = schemas.stream()
                .filter(each -> each.attribute("name").equals(name))
                .findFirst()
                .orElseThrow();
        Set<String> exempt = schema.all("table").stream()
                .flatMap(MyCatProxy::withChildren)
                .filter(table -> table.attribute("needAddLimit").equalsIgnoreCase("false"))
                .flatMap(table -> names(table.attribute("name").toLowerCase(Locale.ROOT)).stream())
                .collect(Collectors.toSet());
        return new RowCap(Math.max(0, schema.integer("sqlMaxLimit", 0, -1, Integer.MAX_VALUE)), exempt);
    }

    private static Stream<XmlElement> withChildren(XmlElement table) {
        return Stream.concat(Stream.of(table), table.all("childTable").stream().flatMap(MyCatProxy::withChildren));
    }

    @Nullable
    String defaultSchemaOf(String name) {
        return server.all("user").stream()
                .filter(user -> user.attribute("name").equals(name))
                .flatMap(user -> Stream.ofNullable(user.properties().get("defaultSchema")))
                .findFirst()
                .orElse(null);
    }

    /** Once the list has a host, a user may come only from those that name it. */
    Predicate<InetAddress> whiteList(String user) {
        List<XmlElement> hosts =
                firewall("whitehost").flatMap(list -> list.all("host").stream()).toList();
        List<Pattern> allowed = hosts.stream()
                .filter(host -> names(host.attribute("user")).contains(user))
                .map(host -> addresses(host.attribute("host")))
                .toList();
        return address -> hosts.isEmpty()
                || allowed.stream()
                        .anyMatch(pattern ->
                                pattern.matcher(address.getHostAddress()).matches()
                                        || (address.isLoopbackAddress()
                                                && pattern.matcher("localhost").matches()));
    }

    /** A star stands for digits, and at the end for all the rest. */
    private static Pattern addresses(String host) {
        boolean open = host.endsWith("*");
        return Pattern.compile(
                Stream.of(host.split("\\*", -1)).map(Pattern::quote).collect(joining("\\d*")) + (open ? ".*" : ""));
    }

    List<String> warnings() {
        return firewall("blacklist").anyMatch(list -> list.flag("check"))
                ? List.of("The <blacklist> of server.xml is not applied. Limit users with readOnly and <privileges>.")
                : List.of();
    }

    private Stream<XmlElement> firewall(String part) {
        return server.all("firewall").stream().flatMap(firewall -> firewall.all(part).stream());
    }

    private static List<String> names(@Nullable String list) {
        return list == null ? List.of() : List.of(list.strip().split("\\s*,\\s*", -1));
    }
}
