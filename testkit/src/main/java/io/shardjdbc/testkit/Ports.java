package io.shardjdbc.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** TCP ports on the loopback address. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    // Below the range that the system hands to clients, one of which could otherwise take the port of a killed
    // server. Redis Cluster also listens 10,000 above its port.
    private static final int LOWEST = 16_000;

    // Each of the three JVMs that run tests has its own ports, since a killed server's port looks free.
    private static final int PER_JVM = 2_000;
    private static final int FIRST = LOWEST + PER_JVM * (Integer.getInteger("test.jvm", 1) - 1);
    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

    private Ports() {}

    /** A port on which nothing listens, and which this JVM has not been given before. */
    public static int free() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, FIRST + PER_JVM);
            if (GIVEN.add(port) && isFree(port)) {
                return port;
            }
        }
    }

    static ServerSocket listen(int port) throws IOException {
        ServerSocket socket = new ServerSocket();
        try {
            socket.bind(new InetSocketAddress(InetAddress.getAllByName(HOST)[0], port));
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static Socket connect(int port) throws IOException {
        Socket socket = new Socket(InetAddress.getAllByName(HOST)[0], port);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static boolean isFree(int port) {
        try {
            listen(port).close();
            return true;
        } catch (BindException taken) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
