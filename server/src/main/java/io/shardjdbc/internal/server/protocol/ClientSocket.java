package io.shardjdbc.internal.server.protocol;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A client's channel, to which the thread that has made a reply can write without waking the event loop, and which that loop can lend out for reading. */
public final class ClientSocket extends NioSocketChannel {
    volatile boolean encrypted;

    /** Only the event loop uses it. */
    private boolean lent;

    /** Accepts clients as {@link ClientSocket}s. */
    public static final class ClientListener extends NioServerSocketChannel {
        @Override
        protected int doReadMessages(List<Object> accepted) throws IOException {
            SocketChannel socket = javaChannel().accept();
            if (socket == null) {
                return 0;
            }
            accepted.add(new ClientSocket(this, socket));
            return 1;
        }
    }

    private ClientSocket(Channel listener, SocketChannel socket) {
        super(listener, socket);
    }

    public boolean isEncrypted() {
        return encrypted;
    }

    /** For the event loop, which then reads nothing until {@link #takeBack}. */
    public SocketChannel lend() {
        lent = true;
        clearReadPending();
        return javaChannel();
    }

    public void takeBack() {
        lent = false;
        if (config().isAutoRead()) {
            read();
        }
    }

    @Override
    protected void doBeginRead() throws Exception {
        if (!lent) {
            super.doBeginRead();
        }
    }

    /** Returns null if all is written. Otherwise nothing more may be sent until the future is done. */
    @Nullable
    ChannelFuture send(ByteBuffer bytes) throws IOException {
        if (!encrypted) {
            javaChannel().write(bytes);
        }
        return bytes.hasRemaining() ? writeAndFlush(Unpooled.copiedBuffer(bytes)) : null;
    }
}
