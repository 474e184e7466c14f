package io.shardjdbc.it.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.server.protocol.PasswordPlugin;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Ports;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A client that shows the packets as they are, and sends whatever it is told to. */
final class RawClient implements AutoCloseable {
    static final int QUERY = 3;

    static final int PREPARE = 22;
    static final int EXECUTE = 23;
    static final int UTF8MB4 = 45;

    /** Protocol 4.1 with a database, a plugin, several statements and results, and local files. */
    private static final int CAPABILITIES = 0xba28d;

    final byte[] greeting;
    /** Of the last OK, or end of rows. */
    int warnings;

    private final Socket socket;
    private final InputStream in;

    RawClient(int port) throws IOException {
        socket = new Socket(InetAddress.getAllByName(Ports.HOST)[0], port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Await.PATIENCE.toMillis());
        in = new BufferedInputStream(socket.getInputStream());
        greeting = read();
    }

    RawClient logIn(String user, String password, String database) throws IOException {
        send(1, login(user, password, database, UTF8MB4));
        assertThat(errorCode(read())).isZero();
        return this;
    }

    byte[] login(String user, String password, String database, int collation) {
        int start = new String(greeting, ISO_8859_1).indexOf(0) + 5;
        byte[] challenge = ByteBuffer.allocate(20)
                .put(greeting, start, 8)
                .put(greeting, start + 27, 12)
                .array();
        byte[] proof = PasswordPlugin.MYSQL_NATIVE_PASSWORD.proof(password.getBytes(UTF_8), challenge);
        ByteBuffer packet = ByteBuffer.allocate(200).order(ByteOrder.LITTLE_ENDIAN);
        packet.putInt(CAPABILITIES).putInt(1 << 24).put((byte) collation).put(new byte[23]);
        packet.put((user + "\0").getBytes(UTF_8)).put((byte) proof.length).put(proof);
        packet.put((database + "\0mysql_native_password\0").getBytes(UTF_8));
        return Arrays.copyOf(packet.array(), packet.position());
    }

    static byte[] frame(int sequence, byte[] payload) {
        return ByteBuffer.allocate(4 + payload.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(payload.length | sequence << 24)
                .put(payload)
                .array();
    }

    static byte[] command(int code, byte[] argument) {
        return ByteBuffer.allocate(1 + argument.length)
                .put((byte) code)
                .put(argument)
                .array();
    }

    void send(int sequence, byte[] payload) throws IOException {
        write(frame(sequence, payload));
    }

    void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    void sendQuery(String sql) throws IOException {
        send(0, command(QUERY, sql.getBytes(UTF_8)));
    }

    /** Fails with an EOFException if the server has closed the connection. */
    byte[] read() throws IOException {
        byte[] header = in.readNBytes(4);
        if (header.length < 4) {
            throw new EOFException();
        }
        byte[] packet = in.readNBytes(
                ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt() & 0xffffff);
        warnings = packet.length == 7 ? packet[5] : packet.length == 5 ? packet[1] : 0;
        return packet;
    }

    /** 0 if the packet is no error. */
    static int errorCode(byte[] packet) {
        return packet[0] == -1
                ? ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN).getChar(1)
                : 0;
    }

    List<String> query(String sql) throws IOException {
        return query(sql.getBytes(UTF_8));
    }

    List<String> query(byte[] sql) throws IOException {
        send(0, command(QUERY, sql));
        return result();
    }

    /** By the binary protocol, without parameters. */
    List<String> execute(String sql) throws IOException {
        send(0, command(PREPARE, sql.getBytes(UTF_8)));
        byte[] prepared = read();
        assertThat(errorCode(prepared)).isZero();
        if (prepared[5] != 0) {
            untilEnd(new ArrayList<>());
        }
        send(
                0,
                command(
                        EXECUTE,
                        ByteBuffer.allocate(9)
                                .put(prepared, 1, 4)
                                .put(new byte[] {0, 1})
                                .array()));
        return result();
    }

    /** The columns and rows, each with a character for each byte; or else "ok" or the error's number. */
    List<String> result() throws IOException {
        byte[] first = read();
        if (first[0] == 0 || first[0] == -1) {
            return List.of(first[0] == 0 ? "ok" : "error " + errorCode(first));
        }
        return untilEnd(untilEnd(new ArrayList<>()));
    }

    private List<String> untilEnd(List<String> packets) throws IOException {
        for (byte[] packet = read(); !(packet[0] == -2 && packet.length < 9); packet = read()) {
            if (errorCode(packet) != 0) {
                packets.add("error " + errorCode(packet));
                break;
            }
            packets.add(new String(packet, ISO_8859_1));
        }
        return packets;
    }

    /** For after a damaged frame, whose end the server may rightly wait for. */
    void awaitCloseOrSilence() throws IOException {
        socket.setSoTimeout(20);
        try {
            awaitClose();
        } catch (SocketTimeoutException stillWaiting) {
            // Closing is then the test.
        }
    }

    void awaitClose() throws IOException {
        try {
            in.transferTo(OutputStream.nullOutputStream());
        } catch (SocketException reset) {
            // Closed with bytes unread.
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
