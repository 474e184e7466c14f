package io.shardjdbc.internal.server;

import io.shardjdbc.internal.server.protocol.Packet;
import io.shardjdbc.internal.server.protocol.PacketWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;

/** The file that a client sends for LOAD DATA LOCAL, in packets of which the last is empty. */
final class ClientFile extends InputStream {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Inbox inbox;
    private final PacketWriter out;
    private InputStream current = nullInputStream();
    private boolean ended;

    ClientFile(Inbox inbox, PacketWriter out) {
        this.inbox = inbox;
        this.out = out;
    }

    private boolean hasMore() throws IOException {
        if (!ended && current.available() == 0) {
            Packet packet = inbox.take(PATIENCE);
            out.answer(packet);
            ended = packet.remaining() == 0;
            current = new ByteArrayInputStream(packet.rest());
        }
        return !ended;
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? current.read() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        return hasMore() ? current.read(target, offset, length) : -1;
    }

    /** The client listens only after it has sent everything. */
    @Override
    public void close() throws IOException {
        transferTo(OutputStream.nullOutputStream());
    }
}
