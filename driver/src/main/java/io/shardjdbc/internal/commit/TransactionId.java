package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.transaction.BranchName;
import io.shardjdbc.internal.node.Node;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.zip.CRC32;

/**
 * Names a transaction so that any process can tell whose it is and where its decision lies: {@code
 * shard1.CLUSTER.DECIDER.UNIQUE}, where {@code 1} is the version of this format.
 */
public record TransactionId(String text, Node decider) {
    /** What every id of the cluster starts with. */
    static String prefix(String clusterId) {
        return "shard1." + tag(clusterId) + ".";
    }

    /** A name of any length and alphabet in eight characters, since MySQL allows an id only 64. */
    static String tag(String name) {
        CRC32 checksum = new CRC32();
        checksum.update(name.getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits((int) checksum.getValue());
    }

    /** A server lists the prepared work of all its databases, among which may be other nodes and copies of this one. */
    static String qualifier(Node node) throws SQLException {
        return tag(node.name()) + "." + tag(node.database());
    }

    public BranchName branchOn(Node node) throws SQLException {
        return new BranchName(text, qualifier(node));
    }
}
