package io.shardjdbc;

import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** Makes either data source from a JNDI reference, such as a {@code <Resource>} in Tomcat's {@code context.xml}. */
public final class ShardDataSourceFactory implements ObjectFactory {
    @Override
    public @Nullable Object getObjectInstance(
            @Nullable Object object,
            @Nullable Name name,
            @Nullable Context context,
            @Nullable Hashtable<?, ?> environment) {
        if (!(object instanceof Reference reference)) {
            return null;
        }
        AbstractShardDataSource source = create(reference.getClassName());
        if (source != null) {
            source.setUrl(property(reference, "url"));
            source.setConfig(property(reference, "config"));
            // Tomcat's own pools call it username, and resources are converted from theirs.
            source.setUser(property(reference, reference.get("user") != null ? "user" : "username"));
            source.setPassword(property(reference, "password"));
        }
        return source;
    }

    private static @Nullable AbstractShardDataSource create(String type) {
        if (type.equals(DataSource.class.getName()) || type.equals(ShardDataSource.class.getName())) {
            return new ShardDataSource();
        }
        boolean xa = type.equals(XADataSource.class.getName()) || type.equals(ShardXADataSource.class.getName());
        return xa ? new ShardXADataSource() : null;
    }

    private static @Nullable String property(Reference reference, String name) {
        RefAddr address = reference.get(name);
        return address != null && address.getContent() instanceof String value ? value : null;
    }
}
