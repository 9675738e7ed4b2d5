"""Not simulated, and an error. A program that has them loads, and stops if it reaches one."""

from typing import Any

import tercet
from tercet.hosts.game.commands import made
from tercet.hosts.game.commands.inert import expanded
from tercet.hosts.game.state import GameState

_REASONS = {
    "there is no 3D": """
        CreateObject{Box,Capsule,Sphere,Cone,Cylinder,Plane,Quad,FromHeightMap,FromMeshMemblock}
        {Load,Clone,Instance,Delete,Draw}Object LoadObjectWithChildren DeleteAllObjects
        SetObject{Position,Rotation,Scale,LookAt,Image,Shader,Color,ColorEmissive,LightMode}
        SetObject{Visible,Transparency,CullMode,UVOffset,UVScale,CollisionMode,Alpha}
        GetObjectExists Get{Object,Camera}{,Angle}{X,Y,Z} {Move,Rotate}{Object,Camera}Local{X,Y,Z}
        Rotate{Object,Camera}Global{X,Y,Z} FixObjectToObject Object{RayCast,SphereCast,SphereSlide}
        SetCamera{Position,Rotation,LookAt,Range,Aspect,FOV,OrthoWidth} CreatePointLight
        SetSun{Direction,Color,Active} SetAmbientColor SetFog{Mode,Color,Range} SetSkyBoxVisible
        {Create,Step}3DPhysicsWorld CreateVector3 GetScreen{X,Y}From3D SetGlobal3DDepth""",
    "there is no networking": """
        {Create,Delete,Close}HTTPConnection SetHTTP{Host,Timeout,VerifyCertificate} AddHTTPHeader
        SendHTTP{Request,RequestASync,File} GetHTTP{Response,ResponseReady,StatusCode}
        GetHTTPFile{,Complete,Progress} {Host,Join,Close}Network IsNetworkActive GetDeviceIP
        GetNetwork{MyClientID,NumClients,FirstClient,NextClient,ServerID} DeleteNetworkClient
        GetNetworkClient{Name,Disconnected,Integer,Float} SetNetworkLocal{Integer,Float}
        {Create,Send,Get,Delete}NetworkMessage {Add,Get}NetworkMessage{Integer,Float,String}
        GetNetworkMessageFrom{IP,Client} {Create,Delete}BroadcastListener GetBroadcastMessage
        ConnectSocket Create{Socket,UDP}Listener""",
    "there are no skeletons, render images, noise or zip files": """
        CreateSkeleton2D LoadSkeleton2DFrom{Spine,Spriter}File CreateRenderImage CreateTweenChar
        SetupNoise Get{Noise,Fractal}{X,XY,XYZ} {Create,Extract}Zip OpenRawFolder""",
}


def _declare(name: str, reason: str) -> None:
    @made(__name__, name, f"Not simulated: {reason}.")
    def refuse(game: GameState, *values: Any) -> int:
        raise tercet.ScriptError(f"`{name}` is not simulated: {reason} here")


for _reason, _patterns in _REASONS.items():
    for _name in expanded(_patterns):
        _declare(_name, _reason)
