package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.druid.pool.DruidDataSource;
import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableLogic;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.baomidou.mybatisplus.core.conditions.query.QueryWrapper;
import com.baomidou.mybatisplus.core.conditions.update.UpdateWrapper;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.github.pagehelper.Page;
import com.github.pagehelper.PageHelper;
import com.github.pagehelper.PageInterceptor;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;

class MyBatisPlusTest {
    @TableName("purchase")
    static class Purchase {
        @TableId(type = IdType.AUTO)
        Long id;

        Integer userId;
        Integer total;

        @TableLogic
        Integer deleted;

        @Override
        public String toString() {
            return id + ": " + total + " by " + userId;
        }
    }

    interface Purchases extends BaseMapper<Purchase> {}

    @OnEngines({MARIADB, POSTGRESQL})
    void pageHelperAndDruidNeedOnlyTheUrl(Engine engine) throws Exception {
        assertThat(Deployment.compare(engine, MyBatisPlusTest::run, "purchase.user_id"))
                .startsWith(26L, 6);
    }

    private static List<?> run(Deployment database) throws SQLException {
        String id = database.engine() == POSTGRESQL ? "BIGSERIAL" : "BIGINT AUTO_INCREMENT";
        database.jdbc()
                .execute("CREATE TABLE purchase (id " + id
                        + " PRIMARY KEY, user_id INT, total INT, deleted INT DEFAULT 0)");
        try (DruidDataSource druid = new DruidDataSource()) {
            druid.setUrl(database.url());
            druid.setUsername(Server.USER);
            druid.setPassword(Server.PASSWORD);
            druid.setFilters("stat");
            MybatisConfiguration configuration =
                    new MybatisConfiguration(new Environment("shop", new JdbcTransactionFactory(), druid));
            PageInterceptor paging = new PageInterceptor();
            paging.setProperties(new Properties());
            configuration.addInterceptor(paging);
            configuration.addMapper(Purchases.class);
            try (SqlSession session =
                    new MybatisSqlSessionFactoryBuilder().build(configuration).openSession()) {
                List<?> seen = use(session.getMapper(Purchases.class));
                session.commit();
                return seen;
            }
        }
    }

    private static List<?> use(Purchases purchases) {
        List<Long> ids = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            Purchase purchase = new Purchase();
            purchase.userId = i % 10;
            purchase.total = i * 7 % 31;
            purchases.insert(purchase);
            ids.add(purchase.id);
        }
        purchases.deleteById(ids.get(4));
        purchases.delete(new QueryWrapper<Purchase>().eq("user_id", 5));
        int raised = purchases.update(
                new UpdateWrapper<Purchase>().setSql("total = total + 100").in("user_id", 1, 2));
        // To take ORDER BY off the count, PageHelper needs an older JSqlParser than the unpackaged driver runs on.
        Page<Purchase> page = PageHelper.startPage(2, 5)
                .keepOrderBy(true)
                .doSelectPage(() -> purchases.selectList(new QueryWrapper<Purchase>().orderByDesc("total")));
        return List.of(
                page.getTotal(),
                page.getPages(),
                List.copyOf(page).toString(),
                ids,
                raised,
                purchases.selectById(8L).toString());
    }
}
