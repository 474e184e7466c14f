package io.shardjdbc.internal.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.Arrays;

/** The packets of a login. */
public final class Handshake {
    private static final int PROTOCOL_VERSION = 10;
    private static final int CHALLENGE_LENGTH = 20;
    private static final int FIRST_PART = 8;
    private static final int SWITCH_PLUGIN = 0xfe;
    private static final SecureRandom RANDOM = new SecureRandom();

    /**
     * Who a client says that it is.
     *
     * @param database empty if it names none
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Claim(
            Capabilities capabilities,
            ClientCharset charset,
            String user,
            byte[] proof,
            String database,
            String plugin,
            boolean isConnectorJ) {}

    private Handshake() {}

    /** Printable, since some clients take it for a C string. */
    public static byte[] newChallenge() {
        byte[] challenge = new byte[CHALLENGE_LENGTH];
        for (int i = 0; i < challenge.length; i++) {
            challenge[i] = (byte) RANDOM.nextInt('!', '~' + 1);
        }
        return challenge;
    }

    public static void greet(PacketWriter out, String version, int id, Capabilities offered, byte[] challenge)
            throws IOException {
        out.begin()
                .int1(PROTOCOL_VERSION)
                .terminated(version.getBytes(US_ASCII))
                .integer(4, id);
        out.terminated(Arrays.copyOf(challenge, FIRST_PART)).integer(2, offered.flags());
        out.int1(ClientCharset.UTF8MB4.collation).integer(2, Replies.AUTOCOMMIT).integer(2, offered.flags() >>> 16);
        out.int1(challenge.length + 1).bytes(new byte[6]).integer(4, offered.flags() >>> 32);
        out.terminated(Arrays.copyOfRange(challenge, FIRST_PART, challenge.length));
        out.terminated(PasswordPlugin.MYSQL_NATIVE_PASSWORD.protocolName().getBytes(US_ASCII))
                .end();
    }

    public static Claim readResponse(Packet in, Capabilities offered) throws IOException, SQLException {
        long flags = in.integer(4);
        if ((flags & Capabilities.PROTOCOL_41) == 0 || (flags & Capabilities.SECURE_CONNECTION) == 0) {
            throw new MalformedPacketException("The client's protocol is older than MySQL 4.1");
        }
        in.skip(4);
        ClientCharset charset = ClientCharset.ofCollation(in.int1());
        in.skip(19);
        Capabilities agreed = new Capabilities((flags | in.integer(4) << 32) & offered.flags());
        String user = charset.decode(in.terminated());
        byte[] proof = agreed.has(Capabilities.LONG_AUTH_DATA) ? in.counted() : in.bytes(in.int1());
        String database = agreed.has(Capabilities.CONNECT_WITH_DB) ? charset.decode(in.terminated()) : "";
        String plugin = plugin(in, agreed);
        String attributes = new String(in.rest(), US_ASCII);
        return new Claim(agreed, charset, user, proof, database, plugin, attributes.contains("MySQL Connector/J"));
    }

    public static Claim readChangeOfUser(Packet in, Claim before) throws IOException, SQLException {
        byte[] user = in.terminated();
        byte[] proof = in.bytes(in.int1());
        byte[] database = in.terminated();
        int collation = in.remaining() > 0 ? (int) in.integer(2) : 0;
        // The ids that do not fit in a byte are nearly all of UTF-8.
        ClientCharset charset = ClientCharset.ofCollation(collation > 0xff ? 0 : collation);
        return new Claim(
                before.capabilities,
                charset,
                charset.decode(user),
                proof,
                charset.decode(database),
                plugin(in, before.capabilities),
                before.isConnectorJ);
    }

    private static String plugin(Packet in, Capabilities agreed) {
        return agreed.has(Capabilities.PLUGIN_AUTH)
                ? new String(in.terminated(), US_ASCII)
                : PasswordPlugin.MYSQL_NATIVE_PASSWORD.protocolName();
    }

    /** Asks for another proof. */
    public static void switchTo(PacketWriter out, PasswordPlugin plugin, byte[] challenge) throws IOException {
        out.begin()
                .int1(SWITCH_PLUGIN)
                .terminated(plugin.protocolName().getBytes(US_ASCII))
                .terminated(challenge)
                .end();
    }

    /** What goes before the OK of a login with a password. Connector/J needs none, and misreads it from a "5.5.5". */
    public static void confirm(PacketWriter out, PasswordPlugin plugin, Claim claim) throws IOException {
        if (plugin == PasswordPlugin.CACHING_SHA2_PASSWORD && !claim.isConnectorJ) {
            // "More data: the fast way has worked."
            out.begin().int1(1).int1(3).end();
        }
    }
}
