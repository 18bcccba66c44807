"""Holds a person in their rest pose in MuJoCo, and then lets them drop. It needs `pip install mujoco`."""

import mujoco

import pratfall as pf

pf.person(7).save("person.xml")
model = mujoco.MjModel.from_xml_path("person.xml")
data = mujoco.MjData(model)
stiffness, _ = model.actuator_user.T

while data.time < 6:
    holding = data.time < 0.5
    data.ctrl = holding * -stiffness * data.qpos[7:] / model.actuator_gear[:, 0]
    mujoco.mj_step(model, data)
print(f"{model.body_mass.sum():.1f} kg lies with its hips {data.body('hips').xpos[2]:.2f} m up")
