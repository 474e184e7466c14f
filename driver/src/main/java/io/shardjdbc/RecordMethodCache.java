package io.shardjdbc;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.runtime.ObjectMethods;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Java 17 strongly remembers the classes of the last record whose {@code equals}, {@code hashCode} or {@code toString}
 * it linked. If that record is ours, an undeployed application's class loader stays alive.
 */
final class RecordMethodCache {
    private RecordMethodCache() {}

    /** Links the three methods for a class of the JDK's own, which takes our records' place. */
    static void displace() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle component = lookup.findVirtual(String.class, "trim", MethodType.methodType(String.class));
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(lookup, method, MethodHandle.class, String.class, "text", component);
            }
        } catch (Throwable e) {
            LoggerFactory.getLogger(RecordMethodCache.class).debug("Cannot clear the JDK's cache of record methods", e);
        }
    }
}
