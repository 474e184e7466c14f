/**
 * Several processes work on one cluster through faults and changes, and a checker judges what they were told. Only JDBC
 * and the command line are used, so any build can be tried. Start reading at {@link
 * io.shardjdbc.it.history.HistoryRun}.
 */
package io.shardjdbc.it.history;
