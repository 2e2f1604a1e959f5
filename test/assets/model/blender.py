"""Imports each GLB of a list of jobs, runs the job's edit, and exports it with Blender's default settings."""
import json
import sys

import numpy

# Blender 3.4's importer uses a name that NumPy has dropped.
numpy.bool = bool

import bmesh
import bpy
import mathutils

for job in json.load(open(sys.argv[-1])):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if job.get('input'):
        bpy.ops.import_scene.gltf(filepath=job['input'])
    exec(job.get('edit', ''), {'bpy': bpy, 'bmesh': bmesh, 'mathutils': mathutils, 'objects': bpy.data.objects})
    bpy.ops.export_scene.gltf(filepath=job['output'], **job.get('export', {}))
