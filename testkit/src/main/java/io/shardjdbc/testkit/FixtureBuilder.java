package io.shardjdbc.testkit;

import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Describes a {@link Fixture}. Without further words it has two nodes on the shared server and no sharded table. */
public final class FixtureBuilder {
    final Engine engine;
    final Map<String, String> files = new HashMap<>();
    String yaml = "";
    String urlOptions = "";
    BiFunction<Integer, Database, String> nodeOptions = (index, database) -> "";
    boolean proxied;
    boolean plainBesideNodes;
    private int nodeCount = 2;
    private List<Server> privateServers = List.of();

    FixtureBuilder(Engine engine) {
        this.engine = engine;
    }

    public FixtureBuilder nodes(int count) {
        nodeCount = count;
        return this;
    }

    /** One node on each of these servers, which may repeat. */
    public FixtureBuilder on(PrivateServer... servers) {
        privateServers = List.of(servers).stream()
                .map(server -> new Server(engine, server.port()))
                .toList();
        return this;
    }

    /** Puts the plain database on the first of the servers given to {@link #on}, so that it has their settings. */
    public FixtureBuilder plainBesideNodes() {
        plainBesideNodes = true;
        return this;
    }

    /** The configuration after its {@code nodes} section. */
    public FixtureBuilder yaml(String yamlAfterNodes) {
        yaml = yamlAfterNodes;
        return this;
    }

    /** A file beside the configuration, such as a rule's map. */
    public FixtureBuilder file(String name, String content) {
        files.put(name, content);
        return this;
    }

    /** Appended to the URLs of the nodes and of the plain database, such as {@code ?useServerPrepStmts=true}. */
    public FixtureBuilder urlOptions(String options) {
        urlOptions = options;
        return this;
    }

    /** More entries for every node, such as <code>pool: {maximumPoolSize: 2}</code>. */
    public FixtureBuilder nodeOptions(String entries) {
        return nodeOptions((index, database) -> entries);
    }

    /** More entries for each node, given its index and its database, whose name a replica's URL needs. */
    public FixtureBuilder nodeOptions(BiFunction<Integer, Database, String> entries) {
        nodeOptions = entries;
        return this;
    }

    /** Puts a {@link TcpProxy} between the driver and each node. */
    public FixtureBuilder proxied() {
        if (engine == Engine.H2) {
            throw new IllegalArgumentException("H2 runs in memory and cannot be proxied");
        }
        proxied = true;
        return this;
    }

    public Fixture create() throws SQLException {
        return new Fixture(this);
    }

    boolean usesSharedServer() {
        return privateServers.isEmpty();
    }

    List<Server> servers() {
        return usesSharedServer() ? Collections.nCopies(nodeCount, Server.shared(engine)) : privateServers;
    }
}
