package io.shardjdbc.internal.monitor;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cluster's MBeans. A failure here is logged: no statement fails for the sake of its statistics. */
final class Beans implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Beans.class);
    private static final Pattern PLAIN_VALUE = Pattern.compile("[^,=:\"*?\\n]+");

    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final List<ObjectName> registered = new ArrayList<>();
    private int cluster = 1;
    private boolean closed;

    /** Takes the lowest cluster number that is free in the JVM, which may hold several copies of the driver. */
    Beans(StatementLog log) {
        while (!register("type=Log", log)) {
            cluster++;
        }
    }

    static String quote(String value) {
        return PLAIN_VALUE.matcher(value).matches() ? value : ObjectName.quote(value);
    }

    /** False if the name is taken. */
    synchronized boolean register(String properties, Object bean) {
        try {
            if (!closed) {
                ObjectName name = new ObjectName(Monitor.DOMAIN + ":cluster=" + cluster + "," + properties);
                server.registerMBean(bean, name);
                registered.add(0, name);
            }
        } catch (InstanceAlreadyExistsException e) {
            return false;
        } catch (JMException e) {
            LOG.warn("Cannot publish {} through JMX", properties, e);
        }
        return true;
    }

    /** Newest first, so that the cluster's number is free only when all its names are. */
    @Override
    public synchronized void close() {
        closed = true;
        for (ObjectName name : registered) {
            try {
                server.unregisterMBean(name);
            } catch (JMException e) {
                LOG.debug("{} was already removed", name, e);
            }
        }
        registered.clear();
    }
}
