package io.shardjdbc.integration;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.shardjdbc.internal.monitor.Monitor;
import io.shardjdbc.internal.monitor.TimingsMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.management.InstanceNotFoundException;
import javax.management.JMX;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerNotification;
import javax.management.Notification;
import javax.management.NotificationListener;
import javax.management.ObjectName;

/**
 * Publishes the driver's MBeans to Micrometer as they come and go: the timers {@code shard.plan}, {@code shard.table}
 * and {@code shard.node}, and a {@code .failures} counter for each. Statements pay nothing for it.
 */
public final class ShardMetrics implements MeterBinder, AutoCloseable {
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final List<Mirror> mirrors = new ArrayList<>();

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        Mirror mirror = new Mirror(registry);
        try {
            server.addNotificationListener(MBeanServerDelegate.DELEGATE_NAME, mirror, null, null);
        } catch (InstanceNotFoundException e) {
            throw new IllegalStateException("The MBean server has no delegate", e);
        }
        mirrors.add(mirror);
        server.queryNames(null, null).forEach(mirror::add);
    }

    @Override
    public synchronized void close() {
        for (Mirror mirror : mirrors) {
            try {
                server.removeNotificationListener(MBeanServerDelegate.DELEGATE_NAME, mirror);
            } catch (InstanceNotFoundException | ListenerNotFoundException e) {
                throw new IllegalStateException("The listener was removed by someone else", e);
            }
            mirror.clear();
        }
        mirrors.clear();
    }

    /** The bean is kept here because Micrometer holds it only weakly. */
    private record Published(TimingsMXBean bean, List<Meter> meters) {}

    private final class Mirror implements NotificationListener {
        private final MeterRegistry registry;
        private final Map<ObjectName, Published> published = new HashMap<>();

        Mirror(MeterRegistry registry) {
            this.registry = registry;
        }

        @Override
        public void handleNotification(Notification notification, Object handback) {
            if (notification instanceof MBeanServerNotification change) {
                if (change.getType().equals(MBeanServerNotification.REGISTRATION_NOTIFICATION)) {
                    add(change.getMBeanName());
                } else {
                    remove(change.getMBeanName());
                }
            }
        }

        synchronized void add(ObjectName name) {
            if (name.getDomain().equals(Monitor.DOMAIN) && !"Log".equals(name.getKeyProperty("type"))) {
                published.computeIfAbsent(name, this::publish);
            }
        }

        synchronized void remove(ObjectName name) {
            Published gone = published.remove(name);
            if (gone != null) {
                gone.meters().forEach(registry::remove);
            }
        }

        synchronized void clear() {
            List.copyOf(published.keySet()).forEach(this::remove);
        }

        private Published publish(ObjectName name) {
            TimingsMXBean bean = JMX.newMXBeanProxy(server, name, TimingsMXBean.class);
            String metric = "shard." + name.getKeyProperty("type").toLowerCase(Locale.ROOT);
            Tags tags = Tags.empty();
            for (Map.Entry<String, String> property : name.getKeyPropertyList().entrySet()) {
                tags = property.getKey().equals("type") ? tags : tags.and(property.getKey(), property.getValue());
            }
            Meter timer = FunctionTimer.builder(
                            metric, bean, TimingsMXBean::getCount, TimingsMXBean::getTotalMillis, TimeUnit.MILLISECONDS)
                    .tags(tags)
                    .register(registry);
            Meter failures = FunctionCounter.builder(metric + ".failures", bean, TimingsMXBean::getFailures)
                    .tags(tags)
                    .register(registry);
            return new Published(bean, List.of(timer, failures));
        }
    }
}
