package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.config.ConfigFile;
import io.shardjdbc.internal.config.Nearest;
import io.shardjdbc.internal.error.Errors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.DefaultHandler2;

/** An element of one of MyCat's files, which knows its file and line for errors. */
public record XmlElement(
        ConfigFile source,
        int line,
        String tag,
        Map<String, String> attributes,
        List<XmlElement> children,
        StringBuilder content) {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]+)}");
    private static final int DEEPEST = 100;

    /** Reads a file without namespaces, which many never declare, and without anything that it points to. */
    public static XmlElement parse(ConfigFile source, String rootTag) throws SQLException {
        TreeBuilder builder = new TreeBuilder(source);
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            factory.setFeature("http://xml.org/sax/features/external-general-entities", false);
            factory.setFeature("http://xml.org/sax/features/external-parameter-entities", false);
            SAXParser parser = factory.newSAXParser();
            parser.setProperty("http://xml.org/sax/properties/declaration-handler", builder);
            parser.parse(new ByteArrayInputStream(source.bytes()), builder);
        } catch (SAXParseException e) {
            // After a stray & the parser quotes what follows, which may be the rest of a password.
            String problem = String.valueOf(e.getMessage()).replaceAll("entity \"[^\"]*\"", "entity");
            throw Errors.configuration(source + ":" + e.getLineNumber() + ": this XML cannot be read: " + problem);
        } catch (SAXException | ParserConfigurationException | IOException e) {
            throw Errors.configuration(source + ": this XML cannot be read: " + e.getMessage(), e);
        }
        XmlElement root = builder.open.getFirst().children.get(0);
        if (!root.tag.equals("mycat:" + rootTag)) {
            throw root.error("expected <mycat:" + rootTag + ">");
        }
        return root;
    }

    public SQLException error(String problem) {
        String name = attributes.getOrDefault("name", attributes.get("host"));
        return Errors.configuration(
                source + ":" + line + ": <" + tag + (name == null ? "" : " \"" + name + "\"") + ">: " + problem);
    }

    public List<XmlElement> all(String childTag) {
        return children.stream().filter(child -> child.tag.equals(childTag)).toList();
    }

    XmlElement one(String childTag) throws SQLException {
        if (all(childTag).size() != 1) {
            throw error("it needs exactly one <" + childTag + ">");
        }
        return all(childTag).get(0);
    }

    /** Returns the children by their names, which must differ. */
    Map<String, XmlElement> byName(String childTag) throws SQLException {
        Map<String, XmlElement> named = new LinkedHashMap<>();
        for (XmlElement child : all(childTag)) {
            XmlElement earlier = named.put(child.required("name"), child);
            if (earlier != null) {
                throw child.error("it is defined twice, first on line " + earlier.line);
            }
        }
        return named;
    }

    /** Returns what an attribute of this element refers to. */
    <T> T lookUp(String what, String name, Map<String, T> defined) throws SQLException {
        T found = defined.get(name);
        if (found == null) {
            throw error("there is no <" + what + "> '" + name + "'. " + Nearest.hint(name, defined.keySet()));
        }
        return found;
    }

    String text() {
        return content.toString().trim();
    }

    /** Returns an attribute, or the empty text. */
    public String attribute(String name) {
        return attributes.getOrDefault(name, "").trim();
    }

    public String required(String name) throws SQLException {
        if (attribute(name).isEmpty()) {
            throw error("the attribute " + name + " is missing");
        }
        return attribute(name);
    }

    public boolean flag(String name) {
        return attribute(name).equalsIgnoreCase("true");
    }

    public int integer(String name, int fallback, int least, int most) throws SQLException {
        String text = attribute(name);
        if (text.isEmpty()) {
            return fallback;
        } else if (!text.matches("-?[0-9]{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw error("%s must be a number from %d to %d, not '%s'".formatted(name, least, most, text));
        }
        return Integer.parseInt(text);
    }

    public Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>();
        all("property").forEach(property -> properties.put(property.attribute("name"), property.text()));
        return properties;
    }

    /** Returns the properties, in which <code>${name}</code> is that system property if there is one. */
    public Map<String, String> filledProperties() {
        Map<String, String> properties = properties();
        properties.replaceAll((name, value) -> VARIABLE.matcher(value)
                .replaceAll(use -> Matcher.quoteReplacement(System.getProperty(use.group(1), use.group()))));
        return properties;
    }

    private static final class TreeBuilder extends DefaultHandler2 {
        private final ConfigFile source;
        private final Deque<XmlElement> open = new ArrayDeque<>();
        private @Nullable Locator locator;

        TreeBuilder(ConfigFile source) {
            this.source = source;
            open.add(new XmlElement(source, 0, "", Map.of(), new ArrayList<>(), new StringBuilder()));
        }

        @Override
        public void setDocumentLocator(Locator position) {
            locator = position;
        }

        /** Skipping it in silence could leave tables or privileges out. */
        @Override
        public void externalEntityDecl(String name, @Nullable String publicId, String systemId) throws SAXException {
            throw new SAXParseException("<!ENTITY " + name + "> is external; paste its text in", locator);
        }

        @Override
        public void startElement(String uri, String localName, String tag, Attributes given) throws SAXException {
            if (open.size() > DEEPEST) {
                throw new SAXParseException("it is nested more than " + DEEPEST + " deep", locator);
            }
            Map<String, String> attributes = new HashMap<>();
            for (int i = 0; i < given.getLength(); i++) {
                attributes.put(given.getQName(i), given.getValue(i));
            }
            int line = Objects.requireNonNull(locator).getLineNumber();
            XmlElement element = new XmlElement(source, line, tag, attributes, new ArrayList<>(), new StringBuilder());
            open.getLast().children.add(element);
            open.add(element);
        }

        @Override
        public void characters(char[] text, int start, int length) {
            open.getLast().content.append(text, start, length);
        }

        @Override
        public void endElement(String uri, String localName, String tag) {
            open.removeLast();
        }
    }

    @Override
    public String toString() {
        return "<" + tag + ">";
    }
}
