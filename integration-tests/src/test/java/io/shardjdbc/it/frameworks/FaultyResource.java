package io.shardjdbc.it.frameworks;

import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A resource that meets a fault just before one step, {@code prepare} or {@code commit}. */
record FaultyResource(XAResource resource, String step, Fault fault) implements XAResource {
    interface Fault {
        void happen() throws XAException;
    }

    private XAResource at(String reached) throws XAException {
        if (reached.equals(step)) {
            fault.happen();
        }
        return resource;
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        resource.start(xid, flags);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        resource.end(xid, flags);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return at("prepare").prepare(xid);
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        at("commit").commit(xid, onePhase);
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        resource.rollback(xid);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        resource.forget(xid);
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return resource.recover(flags);
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return resource.setTransactionTimeout(seconds);
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return resource.getTransactionTimeout();
    }

    @Override
    public boolean isSameRM(XAResource other) throws XAException {
        return resource.isSameRM(other);
    }
}
