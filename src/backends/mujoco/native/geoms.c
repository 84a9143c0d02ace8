/* Colliders as geoms. A triangle mesh is a rigid flex instead, since MuJoCo would collide a mesh as its hull. */
#include "backends/mujoco/native/copy.h"

#include <string.h>

/* Half the thickness of a flex, and how far a heightfield reaches below its lowest point, in m. */
static const double flex_radius = 0.001, heightfield_base = 1;

static const float moving_color[4] = {0.9f, 0.6f, 0.3f, 1};

pmj_name pmj_geom_name(const pmj_copy *copy, uint32_t collider, uint32_t hull) {
    const uint32_t body = phy_scene_collider_at(copy->world->scene, collider)->body;
    const pmj_name name = pmj_numbered_name(copy->bodies.items[body].name, "geom", collider);
    return hull == 0 ? name : pmj_numbered_name(name, "hull", hull);
}

static mjsGeom *add_geom(const pmj_copy *copy, uint32_t slot, mjtGeom type, pmj_frame frame) {
    const phy_scene_collider *collider = phy_scene_collider_at(copy->world->scene, slot);
    pmj_copied_collider *own = &copy->colliders.items[slot];
    mjsGeom *geom = mjs_addGeom(copy->bodies.items[collider->body].body, NULL);
    pmj_set_name(geom->element, pmj_geom_name(copy, slot, own->geom_count++));
    own->first_geom = own->first_geom ? own->first_geom : geom;
    geom->type = type;
    vec_store(geom->pos, frame.position);
    quat_store(geom->quat, frame.rotation);
    pmj_set_filter(copy, slot, &geom->contype, &geom->conaffinity);
    pmj_set_friction(collider, &geom->condim, geom->friction);
    if (pmj_slot_is_dynamic(copy->world->scene, collider->body)) {
        memcpy(geom->rgba, moving_color, sizeof moving_color);
    }
#if mjVERSION_HEADER >= 3011000
    const vec belt = quat_rotate(quat_from(collider->pose.rotation), vec_from(collider->material.surface_velocity));
    vec_store(geom->surfacevel, quat_unrotate(frame.rotation, belt));
#endif
    return geom;
}

/* The first collider with the same mesh, which names it and adds its asset. */
static uint32_t first_user(pmj_copy *copy, uint32_t slot) {
    const phy_scene *scene = copy->world->scene;
    for (uint32_t i = 0; i < copy->slots.count; i++) {
        if (phy_scene_collider_at(scene, copy->slots.items[i])->shape.mesh ==
            phy_scene_collider_at(scene, slot)->shape.mesh) {
            return copy->slots.items[i];
        }
    }
    return *PMJ_APPEND(copy->world->allocator, copy->slots) = slot;
}

static void add_hulls(pmj_copy *copy, uint32_t slot, const phy_scene_collider *collider) {
    const uint32_t owner = first_user(copy, slot);
    uint32_t count = 0;
    const phy_hull *hulls = copy->world->host->geometry->mesh_hulls(collider->shape.mesh, &count);
    for (uint32_t i = 0; i < count; i++) {
        const pmj_name name = pmj_geom_name(copy, owner, i);
        if (owner == slot) {
            mjsMesh *mesh = mjs_addMesh(copy->spec, NULL);
            pmj_set_name(mesh->element, name);
            mjs_setFloat(mesh->uservert, &hulls[i].vertices->x, 3 * (int)hulls[i].vertex_count);
        }
        mjs_setString(add_geom(copy, slot, mjGEOM_MESH, frame_from(collider->pose))->meshname, name.text);
    }
}

/* MuJoCo's is centred, stands on its lowest height, and has Z up. Its rows therefore run the other way, which also
 * gives its cells our diagonal. */
static void add_heightfield(pmj_copy *copy, uint32_t slot, const phy_scene_collider *collider,
                            const phy_mesh_def *def) {
    const size_t count = def->rows * def->columns;
    double lowest = INFINITY, highest = -INFINITY;
    PMJ_RESIZE(copy->world->allocator, copy->heights, count);
    for (size_t i = 0; i < count; i++) {
        copy->heights.items[(def->rows - 1 - i / def->columns) * def->columns + i % def->columns] = def->heights[i];
        lowest = lesser(lowest, def->heights[i]);
        highest = greater(highest, def->heights[i]);
    }
    const vec center = {(double)(def->columns - 1) * def->column_spacing / 2, lowest,
                        (double)(def->rows - 1) * def->row_spacing / 2};
    const uint32_t owner = first_user(copy, slot);
    const pmj_name name = pmj_geom_name(copy, owner, 0);
    if (owner == slot) {
        mjsHField *field = mjs_addHField(copy->spec);
        pmj_set_name(field->element, name);
        mju_copy4(field->size, (double[]){center.x, center.z, greater(highest - lowest, 1e-6), heightfield_base});
        field->nrow = (int)def->rows;
        field->ncol = (int)def->columns;
        mjs_setFloat(field->userdata, copy->heights.items, (int)count);
    }
    const pmj_frame base = frame_multiply(frame_from(collider->pose), (pmj_frame){center, PMJ_NO_ROTATION});
    const pmj_frame z_up = pmj_geom_of(&(phy_shape){.type = PHY_PLANE}, base).frame;
    mjs_setString(add_geom(copy, slot, mjGEOM_HFIELD, z_up)->hfieldname, name.text);
}

static void add_triangles(pmj_copy *copy, uint32_t slot, const phy_scene_collider *collider, const phy_mesh_def *def) {
    PMJ_RESIZE(copy->world->allocator, copy->numbers, 3 * def->vertex_count);
    for (size_t i = 0; i < def->vertex_count; i++) {
        vec_store(copy->numbers.items + 3 * i, frame_apply(frame_from(collider->pose), vec_from(def->vertices[i])));
    }
    copy->corners.count = 0;
    for (const uint32_t *corners = def->indices; corners < def->indices + 3 * def->triangle_count; corners += 3) {
        const vec area = vec_area(vec_from(def->vertices[corners[0]]), vec_from(def->vertices[corners[1]]),
                                  vec_from(def->vertices[corners[2]]));
        for (int i = 0; i < 3 && vec_square(area) > 0; i++) {
            *PMJ_APPEND(copy->world->allocator, copy->corners) = (int)corners[i];
        }
    }
    if (copy->corners.count == 0) {
        return;
    }
    mjsFlex *flex = mjs_addFlex(copy->spec);
    pmj_set_name(flex->element, pmj_geom_name(copy, slot, 0));
    flex->dim = 2;
    flex->radius = flex_radius;
    flex->selfcollide = mjFLEXSELF_NONE;
    flex->flatskin = 1;
    mjs_appendString(flex->vertbody, copy->bodies.items[collider->body].name.text);
    mjs_setDouble(flex->vert, copy->numbers.items, (int)copy->numbers.count);
    mjs_setInt(flex->elem, copy->corners.items, (int)copy->corners.count);
    pmj_set_filter(copy, slot, &flex->contype, &flex->conaffinity);
    pmj_set_friction(collider, &flex->condim, flex->friction);
    pmj_add_note(copy, PMJ_NOTE_TRIANGLES, collider->body);
}

static void add_collider(pmj_copy *copy, uint32_t slot) {
    const phy_scene_collider *collider = phy_scene_collider_at(copy->world->scene, slot);
    if (collider->shape.type != PHY_MESH) {
        const pmj_geom primitive = pmj_geom_of(&collider->shape, frame_from(collider->pose));
        const bool is_ball = primitive.type == mjGEOM_CAPSULE && primitive.size.y == 0;
        vec_store(add_geom(copy, slot, is_ball ? mjGEOM_SPHERE : primitive.type, primitive.frame)->size,
                  primitive.size);
        return;
    }
    const phy_mesh_def *def = copy->world->host->geometry->mesh_definition(collider->shape.mesh);
    if (!pmj_shape_is_concave(copy->world->host->geometry, &collider->shape)) {
        add_hulls(copy, slot, collider);
    } else if (def->type == PHY_MESH_HEIGHTFIELD) {
        add_heightfield(copy, slot, collider, def);
    } else {
        add_triangles(copy, slot, collider, def);
    }
    if (def->material_count > 0) {
        pmj_add_note(copy, PMJ_NOTE_TRIANGLE_MATERIALS, collider->body);
    }
}

void pmj_add_geoms(pmj_copy *copy) {
    const phy_scene *scene = copy->world->scene;
    copy->slots.count = 0;
    for (uint32_t slot = 0; slot < scene->collider_slots; slot++) {
        if (phy_scene_collider_at(scene, slot)->active) {
            add_collider(copy, slot);
        }
    }
}
