package io.shardjdbc.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.Writer;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.util.function.Supplier;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.Result;
import javax.xml.transform.Source;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMResult;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.jspecify.annotations.Nullable;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** An XML value in memory, read and written as text, a stream or a DOM tree. */
public final class StoredXml implements SQLXML {
    private Supplier<String> text;

    public StoredXml(String text) {
        this.text = () -> text;
    }

    @Override
    public String getString() throws SQLException {
        try {
            return text.get();
        } catch (IllegalStateException e) {
            throw malformed(e);
        }
    }

    @Override
    public InputStream getBinaryStream() throws SQLException {
        return new ByteArrayInputStream(getString().getBytes(UTF_8));
    }

    @Override
    public Reader getCharacterStream() throws SQLException {
        return new StringReader(getString());
    }

    @Override
    @SuppressWarnings("unchecked") // with no class given, JDBC lets the driver choose
    public <T extends Source> T getSource(@Nullable Class<T> type) throws SQLException {
        if (type == null || type == DOMSource.class) {
            return (T) parse();
        } else if (type == StreamSource.class) {
            return type.cast(new StreamSource(getCharacterStream()));
        }
        throw Errors.refused("Cannot read XML as " + type.getName() + ". Use DOMSource or StreamSource.");
    }

    @Override
    public void setString(String value) {
        text = () -> value;
    }

    @Override
    public OutputStream setBinaryStream() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        text = () -> bytes.toString(UTF_8);
        return bytes;
    }

    @Override
    public Writer setCharacterStream() {
        StringWriter writer = new StringWriter();
        text = writer::toString;
        return writer;
    }

    @Override
    @SuppressWarnings("unchecked") // with no class given, JDBC lets the driver choose
    public <T extends Result> T setResult(@Nullable Class<T> type) throws SQLException {
        if (type == null || type == DOMResult.class) {
            DOMResult tree = new DOMResult();
            text = () -> print(tree);
            return (T) tree;
        } else if (type == StreamResult.class) {
            return type.cast(new StreamResult(setCharacterStream()));
        }
        throw Errors.refused("Cannot write XML as " + type.getName() + ". Use DOMResult or StreamResult.");
    }

    @Override
    public void free() {}

    @Override
    public String toString() {
        return text.get();
    }

    private DOMSource parse() throws SQLException {
        try {
            DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultNSInstance();
            // A stored document must not make the application read files or URLs.
            parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            return new DOMSource(parsers.newDocumentBuilder().parse(new InputSource(getCharacterStream())));
        } catch (ParserConfigurationException | SAXException | IOException e) {
            throw malformed(e);
        }
    }

    private static String print(DOMResult tree) {
        StringWriter writer = new StringWriter();
        try {
            TransformerFactory.newDefaultInstance()
                    .newTransformer()
                    .transform(new DOMSource(tree.getNode()), new StreamResult(writer));
        } catch (TransformerException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
        return writer.toString();
    }

    private static SQLException malformed(Exception e) {
        return new SQLException("Malformed XML: " + e.getMessage(), "2200M", e);
    }
}
