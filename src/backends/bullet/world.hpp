// The backend at its defaults: a btDiscreteDynamicsWorld whose stages are overridden so that each island takes the
// substeps that it needs, and so that a step costs what is awake.
#pragma once

#include "backends/bullet/collision/narrow_phase.hpp"
#include "backends/bullet/instance.hpp"
#include "backends/bullet/solver/solver.hpp"

namespace phy_bullet {

// A base, so that it is there before the dynamics world that is built on it.
struct Pipeline {
    Pipeline();

    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    PairCache pair_cache{dispatcher};
    btDbvtBroadphase broad_phase{&pair_cache};
    Solver solver;
};

class World final : public Instance, private Pipeline, public btDiscreteDynamicsWorld {
public:
    World(const phy_backend_setup &setup, const phy_bullet_options &options);
    ~World() override;

    void commit(const phy_scene &scene, const phy_changes &changes) override;

    // snapshot.cpp. With null, `save` only counts the bytes.
    size_t save(unsigned char *bytes) const;
    void restore(const phy_scene &scene, const unsigned char *bytes, size_t size);

private:
    // world.cpp: edits, and the stages of Bullet's step in their order.
    btDiscreteDynamicsWorld &dynamics() override {
        return *this;
    }
    btTypedConstraint *constraint(uint32_t slot) override {
        return slot < joints_.size() ? joints_[slot].get() : nullptr;
    }
    void remove_joint(uint32_t slot) override;
    void remove_body(Body &body) override;
    void update_body(const phy_scene &scene, Body &body, uint32_t what) override;
    void update_joint(const phy_scene &scene, uint32_t slot, uint32_t what) override;
    void setGravity(const btVector3 &gravity) override;
    void cover(Body &body, float seconds, bool grow);
    void place(Body &body);
    void check_crowding() const;
    void stir_neighbours(const Body &body);

    void simulate(const phy_scene &scene, const phy_step_input &input) override;
    int stepSimulation(btScalar seconds, int most_substeps, btScalar substep) override;
    void saveKinematicState(btScalar seconds) override;
    void performDiscreteCollisionDetection() override;
    void calculateSimulationIslands() override;
    void solveConstraints(btContactSolverInfo &settings) override;
    void integrateTransforms(btScalar seconds) override;
    void updateActivationState(btScalar seconds) override;

    // islands.cpp: what is awake, and what of that belongs together.
    void list_awake();
    void collide_foreign();
    void wake(btCollisionObject &object);
    void spread_from(Body &body);
    void gather(size_t first);
    bool is_at_rest(Body &body) const;

    // substeps.cpp: one island's step.
    void advance_island();
    float needed_rate() const;

    void find_contacts(float time, float h, bool is_first);
    bool has_impact(float bounce_window, bool dead_too) const;
    float time_to_impact(float h) const;
    bool has_strayed(float h);
    float plan_substep(float left, const phy_range &rates, bool has_contacts);
    float solve_substep(float time, float h, float most_rate);
    void report_contacts(bool is_last);
    void integrate(float h);

    std::vector<std::unique_ptr<Joint>> joints_; // by slot
    std::vector<uint32_t> awake_;                // slots; between steps it may have stale ones, and repeats
    // In this commit: the bodies that were moved or reshaped, those that touch them, and those told to wake or sleep.
    std::vector<uint32_t> disturbed_, stirred_, decided_;
    std::vector<Body *> moving_; // kinematic bodies

    // Of the step in hand.
    const phy_scene *scene_ = nullptr;
    const phy_step_input *input_ = nullptr;
    uint32_t visit_ = 0;
    std::vector<btRigidBody *> members_; // the awake bodies; each one's island tag is its place here, then its island
    std::vector<size_t> next_, firsts_;  // each island is a list of members
    btUnionFind union_find_;
    std::vector<std::pair<int, btPersistentManifold *>> foreign_manifolds_; // the game's own, by island
    std::vector<std::pair<int, btTypedConstraint *>> foreign_constraints_;
    std::vector<std::pair<btRigidBody *, btRigidBody *>> foreign_links_;
    Surroundings surroundings_{*host.geometry, broad_phase, bodies_};
    NarrowPhase narrow_phase_{surroundings_};
    Island island_;
    std::vector<Pair *> pairs_; // of the island
};

} // namespace phy_bullet
