/* The mesh files of a URDF: how they are found, and how they are read. */
#include "robots.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The tetrahedron of the origin and three points that are this far along the axes. */
static const char *obj_corner(float size) {
    return format_text("# a corner\r\nv 0 0 0\r\nv %g 0 0\r\nv 0 %g 0\r\nv 0 0 %g\r\nvn 0 0 1\r\n"
                       "f 1//1 3//1 2//1\r\nf 1 2 4\r\nf 1 4 3\r\nf -3 -2 -1\r\n",
                       size, size, size);
}

static void write_stl_corner(const char *path, bool is_binary) {
    static const float triangles[4][9] = {{0, 0, 0, 0, 1, 0, 1, 0, 0},
                                          {0, 0, 0, 1, 0, 0, 0, 0, 1},
                                          {0, 0, 0, 0, 0, 1, 0, 1, 0},
                                          {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    char bytes[84 + 4 * 50 + 2 /* to spare */] = "solid, though binary";
    const char *text = "\xEF\xBB\xBF\r\nSOLID corner\n";
    bytes[80] = 4;
    for (size_t i = 0; i < 4; i++) {
        const float *v = triangles[i];
        memcpy(bytes + 84 + 50 * i + 12, v, sizeof triangles[i]);
        text = format_text("%s facet normal 0 0 0\n  outer loop\n\tvertex %e %e %e\n\tvertex %g %g %g\n\tvertex %g %g "
                           "%g\n  endloop\n endfacet\n",
                           text, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8]);
    }
    text = format_text("%sendsolid", text);
    write_bytes(path, is_binary ? bytes : text, is_binary ? sizeof bytes : strlen(text));
}

#define CORNER_FACES "<triangles count='4'>" CORNER_INPUT "<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>"
#define CORNER_INPUT "<input semantic='VERTEX' source='#v' offset='0'/>"
#define CORNER "<instance_geometry url='#corner'/>"

/* The parts of a COLLADA file whose one geometry has the corner's points; each may be left out. */
typedef struct collada {
    const char *asset, *faces, *library, *nodes;
} collada;

static const char *collada_text(collada parts) {
    return format_text("<COLLADA version='1.4.1'><asset>%s</asset><library_geometries><geometry id='corner'><mesh>"
                       "<source id='s'><float_array id='a' count='12'>\n0 0 0 1 0 0 0 1 0 0 0 1</float_array>"
                       "<technique_common><accessor source='#a' count='4' stride='3'><param name='X'/><param name='Y'/>"
                       "<param name='Z'/></accessor></technique_common></source><vertices id='v'>"
                       "<input semantic='POSITION' source='#s'/></vertices>%s</mesh></geometry></library_geometries>"
                       "<library_nodes>%s</library_nodes><library_visual_scenes><visual_scene id='all'><node>%s</node>"
                       "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#all'/></scene>"
                       "</COLLADA>",
                       parts.asset ? parts.asset : "", parts.faces ? parts.faces : CORNER_FACES,
                       parts.library ? parts.library : "", parts.nodes ? parts.nodes : CORNER);
}
#define COLLADA(...) collada_text((collada){__VA_ARGS__})

static void enter_empty_workspace(void) {
    enter_temporary_folder();
    expect(unsetenv("ROS_PACKAGE_PATH") == 0 && unsetenv("AMENT_PREFIX_PATH") == 0);
}

/* The scale makes a corner of size 1 weigh 1000 kg. */
static const char *write_robot(const char *path, const char *reference) {
    return write_text(path, format_text("<robot><link name='base'/><link name='it'><collision><geometry><mesh "
                                        "filename='%s' scale='1 2 3'/></geometry></collision></link><joint name='j' "
                                        "type='floating'><parent link='base'/><child link='it'/></joint></robot>",
                                        reference));
}

static float mass_with(const char *path, const char *reference, const phy_robot_def *def) {
    phy_world *world = make_world();
    loaded(try_file(world, write_robot(path, reference), def));
    return phy_body_mass(world, body_named(world, "it"));
}

static void expect_corner(const char *path, const char *reference, const phy_robot_def *def, float size) {
    expect_near(cbrtf(mass_with(path, reference, def) / 1000), size, 1e-4f);
}

static void expect_refusal(const char *path, const char *reference, const phy_robot_def *def, phy_status status,
                           const char *message) {
    phy_world *world = make_world();
    expect_failure(!try_file(world, write_robot(path, reference), def), status);
    expect_message(message);
    expect_equal(phy_world_stats(world).nodes, 0);
}

static void meshes_are_read_in_each_format_and_by_each_kind_of_path(void) {
    static const char *const references[] = {"my meshes/a.obj",
                                             "my%20meshes/text.stl",
                                             "my meshes\\a.DAE",
                                             "package://scene/my meshes/BINARY.STL",
                                             "package://renamed/my meshes/a.obj",
                                             "package://./my meshes/a.obj",
                                             "package://other/b.obj",
                                             "package:///other/b.obj",
                                             "$(find other)/b.obj"};
    enter_empty_workspace();
    write_text("scene/my meshes/a.obj", obj_corner(1));
    write_text("packages/other/b.obj", obj_corner(1));
    write_stl_corner("scene/my meshes/text.stl", false);
    write_stl_corner("scene/my meshes/BINARY.STL", true);
    write_text("scene/my meshes/a.DAE", COLLADA(.asset = ""));
    const phy_robot_def def = searching((const char *const[]){"packages"});
    for (size_t i = 0; i < COUNT(references); i++) {
        expect_corner("scene/R.URDF", references[i], &def, 1);
    }
}

static void each_object_of_an_obj_file_is_a_hull_of_its_own_and_a_group_is_not(void) {
    enter_empty_workspace();
    write_text("scene/two.obj", format_text("o a\n%so a\nv 5 0 0\nv 6 0 0\nv 5 1 0\nv 5 0 1\ng one\nf 5 7 6\nf 5 6 8\n"
                                            "g two\nusemtl red\nf 5 8 7\nf 6 7 8",
                                            obj_corner(1)));
    expect_near(mass_with("scene/r.urdf", "two.obj", NULL), 2 * 1000, 0.1f);
}

static void an_obj_file_is_read_however_its_lines_are_written(void) {
    enter_empty_workspace();
    write_text("scene/a.obj", "\xEF\xBB\xBFv 0 0 0 1 1 1 1\r  v .5 0 0 # indented\r\tv 0 5E-1 0\rv 0 \\\r 0 +0.5\r"
                              "mtllib ../../none.mtl\rf 01 3/9 2/9/9\r f 1 2 4\rf 1 4 3\rf 2 3 \\\r4");
    expect_corner("scene/r.urdf", "a.obj", NULL, 0.5f);
}

static void a_collada_file_keeps_its_unit_and_its_nodes_but_not_its_up_axis(void) {
    static const char *const axes[] = {"X_UP", "Y_UP", "Z_UP"};
    phy_world *world = make_world();
    enter_empty_workspace();
    write_text("scene/a.dae",
               COLLADA(.asset = format_text("<unit meter='0.1'/><up_axis>%s</up_axis>", axes[CHOOSE("X", "Y", "Z")]),
                       .library = "<node id='part'><scale>2 1 1</scale>" CORNER "</node>",
                       .nodes = "<translate>0 0 -10</translate><node>" CORNER "</node><node><translate>5 0 0"
                                "</translate><rotate>0 0 1 90</rotate><instance_node url='#part'/></node>"));
    loaded(try_file(world, write_robot("scene/r.urdf", "a.dae"), NULL));
    /* In the file's units, the corners fill (0, 0, -10) to (5, 2, -9), and have 1 and 2 times the volume of one. */
    const phy_aabb bounds = phy_body_bounds(world, body_named(world, "it"));
    expect_vector(bounds.lower, vec(0, -3, -0.4f), 1e-3f);
    expect_vector(bounds.upper, vec(0.5f, -2.7f, 0), 1e-3f);
    expect_near(phy_body_mass(world, body_named(world, "it")), 3, 1e-3f);
}

static void flaws_that_exporters_leave_outside_the_geometry_do_no_harm(void) {
    static const char facet[] = "facet normal -1.#IND00 -nan(ind) 1.#QNAN0\nouter loop\nvertex %s\nvertex %s\n"
                                "vertex %s\nendloop\nendfacet\n";
    enter_empty_workspace();
    const char *stl = format_text("solid normal\n%s%sendsolid normal\n", format_text(facet, "0 0 0", "0 1 0", "1 0 0"),
                                  format_text(facet, "1 0 0", "0 1 0", "0 0 1"));
    write_bytes("a.stl", stl, strlen(stl) + 1);
    write_bytes("a.obj", obj_corner(1), strlen(obj_corner(1)) + 1);
    write_text("a.dae",
               COLLADA(.asset = "<title>caf\xE9</title>",
                       .faces = "<source id='n'><float_array id='b' count='3'>-1.#IND 0 0</float_array></source>"
                                "<triangles count='2'><input semantic='NORMAL' source='#n' offset='0'/>"
                                "<input semantic='VERTEX' source='#v' offset='1'/>"
                                "<input semantic='UV' source='#missing' offset='2'/>"
                                "<p>-1 0 9 -1 2 9 -1 1 9  7 1 9 7 2 9 7 3 9</p></triangles>"));
    expect_corner("r.urdf", "a.stl", NULL, 1);
    expect_corner("r.urdf", "a.obj", NULL, 1);
    expect_corner("r.urdf", "a.dae", NULL, 1);
    write_text("r.urdf", "<?xml version='1.0' encoding='windows-1252'?><!-- \x80 --><robot><link name='a'/></robot>");
    loaded(try_file(make_world(), "r.urdf", NULL));
}

static void a_mesh_with_no_triangles_or_of_another_format_is_left_out(void) {
    static const char *const names[] = {"a.stl", "a.dae", "a.ply"};
    phy_world *world = make_world();
    enter_empty_workspace();
    write_bytes("scene/a.stl", (const char[84]){0}, 84);
    write_text("scene/a.dae", COLLADA(.nodes = ""));
    write_text("scene/a.ply", "ply");
    for (size_t i = 0; i < COUNT(names); i++) {
        const phy_robot *robot = loaded(try_file(world, write_robot("scene/r.urdf", names[i]), NULL));
        expect_equal(count_notes(robot->report, names[i]), 1);
    }
    expect_equal(phy_world_stats(world).colliders, 0);
}

static void a_damaged_mesh_is_refused(void) {
    const struct {
        const char *name, *text, *message;
    } flaws[] = {
        {"comma.obj", "\nv 0,5 0 0\n", "mesh \"comma.obj\", line 2: a vertex needs three numbers"},
        {"flat.obj", "v 0 0\n", "a vertex needs three numbers"},
        {"zero.obj", "v 0 0 0\nf 0 1 1\n", "line 2: a face needs"},
        {"index.obj", "v 0 0 0\nf 1 1 9\n", "mesh \"index.obj\": "},
        {"huge.obj", "v 1e99 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n", "not finite"},
        {"empty.obj", "", "it has no triangles"},
        {"cut.stl", "solid a\nfacet normal 0 0 1\n", "cut short"},
        {"other.dae", "<robot/>", "must be <COLLADA>"},
        {"far.dae", COLLADA(.nodes = "<instance_node url='../b.dae#n'/>"), "must name a node of this file"},
        {"word.dae", COLLADA(.faces = "<triangles count='1'>" CORNER_INPUT "<p>0 1 x</p></triangles>"),
         "line 2, <p>: it must hold only whole numbers"},
        {"input.dae", COLLADA(.faces = "<triangles count='1'><p>0 1 2</p></triangles>"), "VERTEX"},
        {"count.dae", COLLADA(.faces = "<polygons count='2'>" CORNER_INPUT "<p>0 1 2</p></polygons>"), "its count"},
        {"sizes.dae", COLLADA(.faces = "<polylist count='1'>" CORNER_INPUT "<p>0 1 2</p></polylist>"), "<vcount>"}};
    enter_empty_workspace();
    for (size_t i = 0; i < COUNT(flaws); i++) {
        write_text(format_text("scene/%s", flaws[i].name), flaws[i].text);
        expect_refusal("scene/r.urdf", flaws[i].name, NULL, PHY_ERROR_FORMAT, flaws[i].message);
    }
    write_bytes("scene/a.stl", (const char[100]){[80] = 4}, 100);
    expect_refusal("scene/r.urdf", "a.stl", NULL, PHY_ERROR_FORMAT, "nor a whole binary STL");
}

static void collada_instances_that_repeat_without_end_are_refused(void) {
    const char *doubling = "<node id='n0'>" CORNER "</node>";
    for (int i = 0; i < 40; i++) {
        doubling = format_text("%s<node id='n%d'><instance_node url='#n%d'/><instance_node url='#n%d'/></node>",
                               doubling, i + 1, i, i);
    }
    const char *libraries[] = {"<node id='n40'><instance_node url='#n40'/></node>", doubling};
    enter_empty_workspace();
    write_text("scene/a.dae",
               COLLADA(.library = libraries[CHOOSE("a cycle", "doubling")], .nodes = "<instance_node url='#n40'/>"));
    expect_refusal("scene/r.urdf", "a.dae", NULL, PHY_ERROR_LIMIT, "past the limit");
}

/* It has meshes/base.obj, a corner of this size. */
static void write_package(const char *folder, const char *name, float size) {
    write_text(format_text("%s/package.xml", folder), format_text("<package><name>\n %s </name></package>", name));
    write_text(format_text("%s/meshes/base.obj", folder), obj_corner(size));
}

#define CART "src/cart-main/robots/old/r.urdf"

static void enter_workspace(void) {
    enter_empty_workspace();
    write_package("src/cart-main", "cart", 1);
    write_package("src/tall", "mast", 2);
    write_package("src/mast", "impostor", 3);
    write_text("src/broken/package.xml", "<package>");
}

static void a_files_own_package_and_its_siblings_are_found_by_their_manifests(void) {
    enter_workspace();
    expect_corner(CART, "package://cart/meshes/base.obj", NULL, 1);
    expect_corner(CART, "../../meshes/base.obj", NULL, 1);
    expect_corner(CART, "package://mast/meshes/base.obj", NULL, 2);
}

static void search_paths_take_the_place_of_the_siblings(void) {
    enter_workspace();
    write_package("elsewhere/a/b/c", "mast", 4);
    static const char *const paths[] = {"src/cart-main", "src/tall", "elsewhere"};
    const phy_robot_def own = searching(paths), package = searching(paths + 1), above = searching(paths + 2);
    expect_refusal(CART, "package://mast/meshes/base.obj", &own, PHY_ERROR_FORMAT, "the package \"mast\"");
    expect_corner(CART, "package://mast/meshes/base.obj", &package, 2);
    expect_corner(CART, "package://mast/meshes/base.obj", &above, 4);
    expect_corner(CART, "package://cart/meshes/base.obj", &above, 1);
}

static void the_environment_names_more_packages(void) {
    enter_workspace();
    write_package("ros/stack/wheel-1.2", "wheel", 4);
    write_package("ros/stack/cart", "cart", 5);
    write_package("ros/ignored/wheel", "wheel", 6);
    write_text("ros/ignored/CATKIN_IGNORE", "");
    expect(symlink("..", "ros/stack/loop") == 0);
    /* As colcon installs with links. */
    write_package("far/lamp", "lamp", 7);
    write_text("install/share/lamp/meshes/other", "");
    expect(symlink("../../../far/lamp/package.xml", "install/share/lamp/package.xml") == 0);
    expect(symlink("../../../../far/lamp/meshes/base.obj", "install/share/lamp/meshes/base.obj") == 0);
    expect_refusal(CART, "package://wheel/meshes/base.obj", NULL, PHY_ERROR_FORMAT, "the package \"wheel\"");
    expect(setenv("ROS_PACKAGE_PATH", "missing::ros:", 1) == 0 && setenv("AMENT_PREFIX_PATH", "scene:install", 1) == 0);
    expect_corner(CART, "package://wheel/meshes/base.obj", NULL, 4);
    expect_corner(CART, "package://lamp/meshes/base.obj", NULL, 7);
    expect_corner(CART, "package://cart/meshes/base.obj", NULL, 1);
    const char *folder = release_later(free, realpath(".", NULL));
    expect_corner(CART, format_text("file://%s/ros/stack/cart/meshes/base.obj", folder), NULL, 5);
    expect_refusal(CART, format_text("file://%s/far/lamp/meshes/base.obj", folder), NULL, PHY_ERROR_FORMAT,
                   "not found");
    expect_refusal(CART, "package://%2E%2E/far/lamp/meshes/base.obj", NULL, PHY_ERROR_FORMAT, "is not found");
}

static void a_package_without_a_manifest_offers_only_its_meshes(void) {
    enter_empty_workspace();
    write_text("cart/meshes/base.obj", obj_corner(1));
    write_text("cart/private/base.obj", obj_corner(1));
    expect_corner("cart/urdf/r.urdf", "package://cart/meshes/base.obj", NULL, 1);
    expect_corner("cart/urdf/r.urdf", "../meshes/base.obj", NULL, 1);
    const phy_robot_def def = searching((const char *const[]){"cart"});
    expect_refusal("cart/urdf/r.urdf", "package://mast/meshes/base.obj", &def, PHY_ERROR_FORMAT, "\"mast\"");
    expect_refusal("cart/urdf/r.urdf", "package://cart/private/base.obj", NULL, PHY_ERROR_FORMAT, "is not found");
}

static void nothing_is_read_from_another_package_or_from_outside(void) {
    enter_workspace();
    write_text("src/private/base.obj", obj_corner(1));
    write_text("src/cart-main/meshes/only.obj", obj_corner(1));
    expect(symlink("../../private/base.obj", "src/cart-main/meshes/link.obj") == 0);
    const char *references[] = {"package://wheel/meshes/base.obj",
                                "package://mast/meshes/only.obj",
                                "package://private/base.obj",
                                "package://src/private/base.obj",
                                "package://cart/../private/base.obj",
                                "package://cart/../tall/meshes/base.obj",
                                "package://../../../private/base.obj",
                                "package://cart/meshes/link.obj",
                                "../tall/meshes/base.obj",
                                release_later(free, realpath("src/private/base.obj", NULL))};
    for (size_t i = 0; i < COUNT(references); i++) {
        expect_refusal("src/cart-main/r.urdf", references[i], NULL, PHY_ERROR_FORMAT, "is not found");
    }
}

static bool load_cart(phy_world *world) {
    phy_robot *robot = phy_robot_load(world, CART, NULL);
    const bool succeeded = robot != NULL;
    phy_robot_free(robot);
    return succeeded;
}

static void running_out_of_memory_anywhere_leaves_nothing_behind(void) {
    enter_workspace();
    write_text("src/tall/a.dae", COLLADA(.asset = ""));
    write_robot(CART, "package://mast/a.dae");
    fail_each_allocation(load_cart);
}

MAIN(CASE(meshes_are_read_in_each_format_and_by_each_kind_of_path),
     CASE(each_object_of_an_obj_file_is_a_hull_of_its_own_and_a_group_is_not),
     CASE(an_obj_file_is_read_however_its_lines_are_written),
     CASE(a_collada_file_keeps_its_unit_and_its_nodes_but_not_its_up_axis),
     CASE(flaws_that_exporters_leave_outside_the_geometry_do_no_harm),
     CASE(a_mesh_with_no_triangles_or_of_another_format_is_left_out), CASE(a_damaged_mesh_is_refused),
     CASE(collada_instances_that_repeat_without_end_are_refused),
     CASE(a_files_own_package_and_its_siblings_are_found_by_their_manifests),
     CASE(search_paths_take_the_place_of_the_siblings), CASE(the_environment_names_more_packages),
     CASE(a_package_without_a_manifest_offers_only_its_meshes),
     CASE(nothing_is_read_from_another_package_or_from_outside),
     CASE(running_out_of_memory_anywhere_leaves_nothing_behind))
