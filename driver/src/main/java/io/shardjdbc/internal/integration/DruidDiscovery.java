package io.shardjdbc.internal.integration;

import com.alibaba.druid.filter.AutoLoad;
import com.alibaba.druid.filter.FilterAdapter;
import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.proxy.jdbc.DataSourceProxy;
import io.shardjdbc.ShardDriver;

/**
 * Gives a Druid pool, whose list of URL prefixes is closed, the driver of a URL that is ours. Druid starts its filters
 * just before it looks for the driver. This one filters nothing.
 */
@AutoLoad
public final class DruidDiscovery extends FilterAdapter {
    @Override
    public void init(DataSourceProxy source) {
        String url = source.getUrl();
        if (source instanceof DruidDataSource pool && url != null && url.startsWith(ShardDriver.URL_PREFIX)) {
            pool.setDriverClassName(ShardDriver.class.getName());
        }
    }
}
