#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/urdf/sanitize.h"
#include "io/robot/xml.h"

#include <stdlib.h>
#include <string.h>

typedef struct named_node {
    const char *id;
    const xml_element *element;
} named_node;

typedef struct collada_writer {
    import_job *job;
    const char *name;
    import_list nodes; /* named_node, sorted */
    size_t elements;
    import_list text;
} collada_writer;

/* Each element that is kept, between spaces, after its parent. */
static const char *const kept_children[][2] = {
    {"COLLADA", " asset library_geometries library_visual_scenes scene "},
    {"asset", " unit "},
    {"library_geometries", " geometry "},
    {"geometry", " mesh "},
    {"mesh", " source vertices triangles polylist polygons trifans tristrips "},
    {"source", " float_array technique_common "},
    {"technique_common", " accessor "},
    {"accessor", " param "},
    {"vertices", " input "},
    {"triangles", " input p "},
    {"polylist", " input vcount p "},
    {"polygons", " input p ph "},
    {"ph", " p "},
    {"trifans", " input p "},
    {"tristrips", " input p "},
    {"library_visual_scenes", " visual_scene "},
    {"visual_scene", " node "},
    {"node", " node instance_node instance_geometry lookat matrix rotate scale skew translate "},
    {"scene", " instance_visual_scene "}};

static const char kept_attributes[] = " id name url source semantic meter count offset stride ";
static const char whole_attributes[] = " count offset stride ";

static bool is_listed(const char *word, const char *list) {
    for (const char *found = list; (found = strstr(found + 1, word)) != NULL;) {
        if (found[-1] == ' ' && found[strlen(word)] == ' ') {
            return true;
        }
    }
    return false;
}

static bool is_kept(const xml_element *element) {
    for (size_t i = 0; i < IMPORT_COUNT_OF(kept_children); i++) {
        if (strcmp(element->parent->name, kept_children[i][0]) == 0) {
            return is_listed(element->name, kept_children[i][1]);
        }
    }
    return false;
}

static int by_id(const void *a, const void *b) {
    return strcmp(((const named_node *)a)->id, ((const named_node *)b)->id);
}

static void list_nodes(collada_writer *out, const xml_element *element) {
    const char *id = robot_xml_attribute(element, "id");
    if (id && strcmp(element->name, "node") == 0) {
        *IMPORT_APPEND(out->job, &out->nodes, named_node) = (named_node){id, element};
    }
    for (const xml_element *child = element->first_child; child; child = child->next) {
        list_nodes(out, child);
    }
}

static _Noreturn void fail_at(const collada_writer *out, const xml_element *element, phy_status status,
                              const char *cause) {
    robot_xml_at(out->job, element, out->name);
    import_fail(out->job, status, "%s", cause);
}

static const xml_element *instanced_node(const collada_writer *out, const xml_element *instance) {
    const char *url = robot_xml_attribute(instance, "url");
    const named_node *found = NULL;
    if (url && url[0] == '#' && out->nodes.count > 0) {
        found = bsearch(&(named_node){url + 1, NULL}, out->nodes.items, out->nodes.count, sizeof *found, by_id);
    }
    if (!found) {
        fail_at(out, instance, PHY_ERROR_FORMAT, "its url must name a node of this file");
    }
    return found->element;
}

static unsigned long whole_attribute(const xml_element *element, const char *name, unsigned long fallback) {
    const char *text = robot_xml_attribute(element, name);
    return text ? strtoul(text, NULL, 10) : fallback;
}

static unsigned long count_children(const xml_element *element, const char *names) {
    unsigned long count = 0;
    for (const xml_element *child = element->first_child; child; child = child->next) {
        count += is_listed(child->name, names);
    }
    return count;
}

/* Of triangles, polygons, strips or fans. */
static const char *find_flaw_in_faces(const xml_element *faces) {
    size_t vertex_inputs = 0, size_lists = 0;
    const xml_element *child = faces->first_child;
    for (; child && is_listed(child->name, " input vcount "); child = child->next) {
        const char *semantic = robot_xml_attribute(child, "semantic");
        vertex_inputs += strcmp(child->name, "input") == 0 && semantic && strcmp(semantic, "VERTEX") == 0;
        size_lists += strcmp(child->name, "vcount") == 0;
    }
    const unsigned long count = whole_attribute(faces, "count", 0), lists = count_children(faces, " p ph ");
    if (lists > 0 && vertex_inputs != 1) {
        return "it must start with one <input> whose semantic is VERTEX";
    }
    if (lists > 0 && count > 0 && strcmp(faces->name, "polylist") == 0 && size_lists != 1) {
        return "it must have one <vcount> before its <p>";
    }
    bool agrees = count > 0 || lists == 0;
    if (is_listed(faces->name, " triangles polylist ")) {
        agrees = count == 0 || lists == 1;
    } else if (strcmp(faces->name, "polygons") == 0) {
        agrees = count == lists;
    }
    return agrees ? NULL : "its count does not agree with its <p> elements";
}

/* What Assimp takes on trust. */
static const char *find_flaw(const xml_element *element) {
    const char *name = element->name;
    if (is_listed(name, " p vcount ") && element->text[strspn(element->text, "0123456789" XML_SPACES)]) {
        return "it must hold only whole numbers that are not negative";
    }
    if (strcmp(name, "accessor") == 0) {
        const unsigned long stride = whole_attribute(element, "stride", 1);
        return stride == 0 || stride < count_children(element, " param ") ? "its stride must cover its <param> elements"
                                                                          : NULL;
    }
    return is_listed(name, " triangles polylist polygons trifans tristrips ") ? find_flaw_in_faces(element) : NULL;
}

/* An accessor's count is cut to what its source's array holds, so that only an index which is used can be a flaw. */
static const char *accessor_count(const collada_writer *out, const xml_element *accessor) {
    const xml_element *array = robot_xml_child(accessor->parent->parent, "float_array");
    const char *id = robot_xml_attribute(array, "id"), *source = robot_xml_attribute(accessor, "source");
    unsigned long count = whole_attribute(accessor, "count", 0);
    if (id && source && source[0] && strcmp(source + 1, id) == 0) {
        const unsigned long size = whole_attribute(array, "count", 0), offset = whole_attribute(accessor, "offset", 0);
        const unsigned long room = offset < size ? (size - offset) / whole_attribute(accessor, "stride", 1) : 0;
        count = count < room ? count : room;
    }
    return import_format(out->job, "%lu", count);
}

static void write_attributes(collada_writer *out, const xml_element *element) {
    for (const char **attribute = element->attributes; *attribute; attribute += 2) {
        const char *key = attribute[0], *value = attribute[1];
        if (is_listed(key, whole_attributes) && strtoull(value, NULL, 10) > PHY_IMPORT_MAX_TEXT_BYTES) {
            fail_at(out, element, PHY_ERROR_LIMIT, import_format(out->job, "its %s is more than a file can hold", key));
        }
        if (strcmp(key, "count") == 0 && strcmp(element->name, "accessor") == 0) {
            value = accessor_count(out, element);
        }
        if (is_listed(key, kept_attributes)) {
            import_append_text(out->job, &out->text, " ");
            import_append_text(out->job, &out->text, key);
            import_append_text(out->job, &out->text, "=\"");
            robot_xml_append_escaped(out->job, &out->text, value);
            import_append_text(out->job, &out->text, "\"");
        }
    }
}

/* An instance of a node is written out as that node, so the limits also end a cycle of instances. */
static void write_element(collada_writer *out, const xml_element *element, size_t depth) {
    if (++out->elements > PHY_IMPORT_MAX_NODES || depth > PHY_IMPORT_MAX_DEPTH ||
        out->text.count > PHY_IMPORT_MAX_TEXT_BYTES) {
        fail_at(out, element, PHY_ERROR_LIMIT,
                "with its instances of nodes, which may form a cycle, the document is past the limit of size or depth");
    }
    element = strcmp(element->name, "instance_node") == 0 ? instanced_node(out, element) : element;
    const char *flaw = find_flaw(element);
    if (flaw) {
        fail_at(out, element, PHY_ERROR_FORMAT, flaw);
    }
    import_append_text(out->job, &out->text, "<");
    import_append_text(out->job, &out->text, element->name);
    write_attributes(out, element);
    import_append_text(out->job, &out->text, ">");
    robot_xml_append_escaped(out->job, &out->text, element->text + strspn(element->text, XML_SPACES));
    for (const xml_element *child = element->first_child; child; child = child->next) {
        if (is_kept(child)) {
            write_element(out, child, depth + 1);
            continue;
        }
        out->elements++;
        if (strcmp(child->name, "instance_controller") == 0) {
            robot_xml_at(out->job, child, out->name);
            import_note(out->job, PHY_IMPORT_LEFT_OUT, "a skinned or morphed COLLADA mesh does not collide");
        }
    }
    import_append_text(out->job, &out->text, "</");
    import_append_text(out->job, &out->text, element->name);
    import_append_text(out->job, &out->text, ">");
}

import_bytes robot_sanitize_collada(import_job *job, import_bytes bytes, const char *name) {
    collada_writer out = {.job = job, .name = name};
    const xml_element *root = robot_xml_parse(job, bytes, name);
    if (strcmp(root->name, "COLLADA") != 0) {
        fail_at(&out, root, PHY_ERROR_FORMAT, "the root element must be <COLLADA>");
    }
    list_nodes(&out, root);
    if (out.nodes.count > 1) {
        qsort(out.nodes.items, out.nodes.count, sizeof(named_node), by_id);
    }
    write_element(&out, root, 1);
    return (import_bytes){out.text.items, out.text.count};
}
