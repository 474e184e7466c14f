package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.ibatis.exceptions.PersistenceException;
import org.flowable.engine.HistoryService;
import org.flowable.engine.ProcessEngine;
import org.flowable.engine.ProcessEngineConfiguration;
import org.flowable.engine.TaskService;
import org.flowable.task.api.Task;

class FlowableTest {
    private static final int ORDERS = 16;
    private static final String PROCESS = """
            <definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:flowable="http://flowable.org/bpmn"
                         targetNamespace="shop">
              <process id="order">
                <startEvent id="placed"/>
                <sequenceFlow sourceRef="placed" targetRef="fork"/>
                <parallelGateway id="fork"/>
                <sequenceFlow sourceRef="fork" targetRef="pack"/>
                <sequenceFlow sourceRef="fork" targetRef="bill"/>
                <userTask id="pack" name="pack" flowable:candidateGroups="store"/>
                <userTask id="bill" name="bill" flowable:candidateGroups="office"/>
                <sequenceFlow sourceRef="pack" targetRef="join"/>
                <sequenceFlow sourceRef="bill" targetRef="join"/>
                <parallelGateway id="join"/>
                <sequenceFlow sourceRef="join" targetRef="done"/>
                <endEvent id="done"/>
              </process>
            </definitions>""";

    @OnEngines({MARIADB, POSTGRESQL})
    void fourWorkersFinishEveryProcess(Engine engine) throws Exception {
        List<Object> seen = Deployment.compare(
                engine,
                FlowableTest::run,
                "ACT_HI_ACTINST.PROC_INST_ID_",
                "ACT_HI_PROCINST.PROC_INST_ID_",
                "ACT_HI_TASKINST.PROC_INST_ID_",
                "ACT_HI_VARINST.PROC_INST_ID_",
                "ACT_RU_EXECUTION.PROC_INST_ID_",
                "ACT_RU_TASK.PROC_INST_ID_",
                "ACT_RU_VARIABLE.PROC_INST_ID_",
                "ACT_RU_ACTINST.PROC_INST_ID_");
        assertThat(seen).startsWith((long) ORDERS, 0L);
    }

    private static List<?> run(Deployment database) throws Exception {
        ProcessEngine flowable = ProcessEngineConfiguration.createStandaloneProcessEngineConfiguration()
                .setDataSource(database.pool())
                // Or it would take another database's tables on the same MariaDB server for its own.
                .setDatabaseCatalog(database.jdbc().execute(Connection::getCatalog))
                .setDatabaseSchemaUpdate("true")
                .buildProcessEngine();
        ExecutorService workers = Executors.newFixedThreadPool(4);
        try {
            flowable.getRepositoryService()
                    .createDeployment()
                    .addString("order.bpmn20.xml", PROCESS)
                    .deploy();
            List<Callable<String>> orders = IntStream.range(0, ORDERS)
                    .<Callable<String>>mapToObj(number -> () -> handle(flowable, number))
                    .toList();
            List<String> handled = new ArrayList<>();
            for (Future<String> order : workers.invokeAll(orders)) {
                handled.add(order.get());
            }
            // A task of no process has NULL for its shard key.
            Task errand = flowable.getTaskService()
                    .createTaskBuilder()
                    .name("errand")
                    .assignee("ann")
                    .create();
            flowable.getTaskService().complete(errand.getId(), Map.of("note", "done"));
            HistoryService history = flowable.getHistoryService();
            return List.of(
                    history.createHistoricProcessInstanceQuery().finished().count(),
                    flowable.getRuntimeService().createExecutionQuery().count(),
                    handled,
                    history.createHistoricActivityInstanceQuery().count(),
                    history.createHistoricTaskInstanceQuery()
                            .taskAssignee("ann")
                            .count(),
                    history.createHistoricProcessInstanceQuery().variableValueGreaterThan("number", 12).list().stream()
                            .map(process -> process.getBusinessKey())
                            .sorted()
                            .toList());
        } finally {
            workers.shutdownNow();
            flowable.close();
        }
    }

    private static String handle(ProcessEngine flowable, int number) {
        String id = retrying(() -> flowable.getRuntimeService()
                .startProcessInstanceByKey("order", "order " + number, Map.of("number", number))
                .getId());
        TaskService tasks = flowable.getTaskService();
        StringBuilder done = new StringBuilder();
        for (String group : List.of("store", "office")) {
            Task task = retrying(tasks.createTaskQuery().processInstanceId(id).taskCandidateGroup(group)::singleResult);
            done.append(task.getName()).append(retrying(() -> {
                Object variable = tasks.getVariable(task.getId(), "number");
                tasks.claim(task.getId(), "ann");
                tasks.complete(task.getId(), Map.of(group, true));
                return variable;
            }));
        }
        return done.toString();
    }

    /** Under MariaDB's REPEATABLE READ, workers deadlock on a plain database too. */
    private static <T> T retrying(Supplier<T> step) {
        for (int attempt = 1; ; attempt++) {
            try {
                return step.get();
            } catch (PersistenceException e) {
                if (attempt == 20
                        || !(e.getCause() instanceof SQLException cause && "40001".equals(cause.getSQLState()))) {
                    throw e;
                }
            }
        }
    }
}
