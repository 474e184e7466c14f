package io.shardjdbc.internal.server.protocol;

import java.io.IOException;

/** The client has broken the protocol, so its connection must end. */
public final class MalformedPacketException extends IOException {
    private static final long serialVersionUID = 1;

    public MalformedPacketException(String message) {
        super(message);
    }
}
