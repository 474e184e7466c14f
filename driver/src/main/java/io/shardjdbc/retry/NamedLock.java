package io.shardjdbc.retry;

/** A lock that is held across all processes of a cluster until it is closed, or its connection is, or its holder dies. */
public interface NamedLock extends AutoCloseable {
    /** Asks the server. False once the lock is closed, or the connection that held it has been lost. */
    boolean isHeld();

    /** Releases the lock. Later calls do nothing. */
    @Override
    void close();
}
