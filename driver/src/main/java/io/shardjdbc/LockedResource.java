package io.shardjdbc;

import java.util.concurrent.locks.Lock;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Keeps a JTA manager's threads, such as the one that ends late transactions, out of a session that is in use. */
final class LockedResource implements XAResource {
    private final XAResource resource;
    private final Lock lock;

    private interface XaCall<T> {
        T run() throws XAException;
    }

    private interface XaAction {
        void run() throws XAException;
    }

    LockedResource(XAResource resource, Lock lock) {
        this.resource = resource;
        this.lock = lock;
    }

    private <T> T call(XaCall<T> call) throws XAException {
        lock.lock();
        try {
            return call.run();
        } finally {
            lock.unlock();
        }
    }

    private void run(XaAction action) throws XAException {
        call(() -> {
            action.run();
            return true;
        });
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        run(() -> resource.start(xid, flags));
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        run(() -> resource.end(xid, flags));
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return call(() -> resource.prepare(xid));
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        run(() -> resource.commit(xid, onePhase));
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        run(() -> resource.rollback(xid));
    }

    @Override
    public void forget(Xid xid) throws XAException {
        run(() -> resource.forget(xid));
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return call(() -> resource.recover(flags));
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return call(() -> resource.setTransactionTimeout(seconds));
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return call(resource::getTransactionTimeout);
    }

    @Override
    public boolean isSameRM(XAResource other) throws XAException {
        return other instanceof LockedResource locked && resource.isSameRM(locked.resource);
    }
}
